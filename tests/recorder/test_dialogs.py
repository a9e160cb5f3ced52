"""What a recording keeps of the titles of an application's windows and dialogs."""

from pathlib import Path

import pytest

from refrain.flow.model import Effect, Step
from refrain.flow.verbs import DESKTOP
from refrain.lexicon import load_lexicon
from refrain.recorder.compiler import compile_flow
from refrain.recorder.entry import Entry, JournalHeader
from refrain.recorder.journal import JournalContents
from refrain.surfaces.observation import Observation
from refrain.targeting.element import Element, ElementCapture, Page

APP = "app://writer"


def page(*headings):
    return Page(APP, headings[0], headings[0], headings)


def recorded(command, before, after, *, dialog="Properties", typed="Water notice", held="", menu="", **observed):
    """Fills a field in a dialog and presses OK. `before` is the window's title, and `after` all that are left."""
    shown = page(before, dialog)
    field = Element("1", "textbox", "Title", tag="input", dialog=dialog, page=shown, value=held, path="a")
    button = Element("2", "button", "OK", dialog=dialog, page=shown, path="b")
    entries = [
        Entry(Step("open", options={"command": command}, on=DESKTOP), observation=Observation(page(before), APP)),
        Entry(Step("fill", values=(typed,), on=DESKTOP), ElementCapture(field), observation=Observation(shown, APP)),
        Entry(
            Step("click", on=DESKTOP),
            ElementCapture(button),
            observation=Observation(page(*after), APP, **observed),
            effect=Effect.WRITE,
        ),
    ]
    entries[1:1] = [Entry(Step("menu", values=(menu,), on=DESKTOP), observation=Observation(shown, APP))] * bool(menu)
    contents = JournalContents(JournalHeader("job", ".", params={"title": typed}), entries)
    return compile_flow(contents, load_lexicon(), Path())[0]


@pytest.mark.parametrize(
    ("before", "after", "held"),
    [("memo.abw", "Water notice", ""), ("Old plan - Writer", "Water notice - Writer", "Old plan")],
)
def test_the_title_that_a_job_replaces_in_the_document_that_it_opened_is_not_asked_for(before, after, held):
    flow = recorded("env HOME=/tmp/me writer /srv/memo.abw", before, [after], held=held)
    assert [(each.heading, each.dialog) for each in flow.evidence.values()] == [("", "Properties")] * 2
    assert any("{{ title }}" in each.heading for each in list(flow.steps())[-1].expects)


@pytest.mark.parametrize(
    ("command", "after", "facts"),
    [
        ("writer", "Water notice", {}),
        ("java -jar writer.jar", "Water notice", {}),
        ("writer memo.abw", "memo.abw - Writer", {}),
        ("writer memo.abw", "Water notice.abw", {}),
        ("writer memo.abw", "copy.abw", {"typed": "copy.abw"}),
        ("writer memo.abw", "Water notice", {"held": "memo.abw"}),
    ],
)
def test_the_title_is_asked_for_if_no_command_opened_the_document_or_the_job_saves_a_copy(command, after, facts):
    flow = recorded(command, "memo.abw - Writer", [after], **facts)
    assert flow.evidence["s1"].heading == "memo.abw - Writer"


@pytest.mark.parametrize(
    ("dialog", "typed", "after", "heading"),
    [
        ("Open File", "/srv/memo.txt", "memo.txt - Editor", ""),
        ("Datei öffnen", "/srv/memo.txt", "memo - Editor", ""),
        ("Save As", "/srv/memo.txt", "memo.txt - Editor", "plan.md - Editor"),
        ("Open File", "memo.txt", "memo.txt - Editor", "plan.md - Editor"),
        ("Open Picture", "/srv/logo.png", "plan.md - Editor", "plan.md - Editor"),
    ],
)
def test_the_file_that_an_editor_starts_with_does_not_count_while_another_is_opened(dialog, typed, after, heading):
    assert recorded("editor", "plan.md - Editor", [after], dialog=dialog, typed=typed).evidence["s1"].heading == heading


@pytest.mark.parametrize(
    ("dialog", "after", "is_known_closed", "expected"),
    [
        ("Preferences", ["preferences"], True, ["Preferences"]),
        ("Preferences", ["Preferences"], True, ["Preferences"]),
        ("Preferences", ["preferences"], False, []),
        ("Preferences", ["Files", "Preferences"], False, []),
        ("Step 1 of 3", ["Files", "Step 2 of 3"], True, ["Step 1 of 3"]),
        ("Step 3 of 3", ["Files"], True, ["Step * of *"]),
    ],
)
def test_a_dialog_is_expected_to_be_gone_only_in_words_that_held(dialog, after, is_known_closed, expected):
    flow = recorded("files", after[0], after, dialog=dialog, closed_dialogs=(dialog,) * is_known_closed)
    assert [each.heading for each in list(flow.steps())[-1].expects if each.gone] == expected


@pytest.mark.parametrize(
    ("menu", "after", "is_asked_for"),
    [
        ("File > New Page", "Water notice - Wiki", False),
        ("Go > Jump To", "Water notice - Wiki", False),
        ("File > Rename Page", "Water notice - Wiki", True),
        ("File > New Sub Page", "Water notice - Wiki", True),
        ("File > New Page", "Home:Water notice - Wiki", True),
        ("Edit > Add Note", "Home - Wiki", True),
    ],
)
def test_the_record_that_an_application_starts_on_does_not_count_if_the_job_goes_to_its_own(menu, after, is_asked_for):
    flow = recorded("wiki", "Home - Wiki", [after], menu=menu)
    assert any(each.heading == "Home - Wiki" for each in flow.evidence.values()) == is_asked_for
