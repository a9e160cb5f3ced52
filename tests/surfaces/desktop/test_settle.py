"""What a step is seen to have changed, on trees that are written out here."""

from types import SimpleNamespace

import pytest

from refrain.acting.verify.checks import has_heading
from refrain.flow.pattern import Pattern
from refrain.surfaces.desktop.named_files import NamedFiles
from refrain.surfaces.desktop.node import AccessibleNode, Rect, Window
from refrain.surfaces.desktop.settle import DesktopSettler
from refrain.surfaces.desktop.tree import Tree


def form(focus="Name", amount="12", invalid=""):
    def control(role, name, value=""):
        states = {"focused": name == focus, "invalid": name == invalid}
        return AccessibleNode(name, role, name, value, frozenset(state for state, holds in states.items() if holds))

    controls = (control("textbox", "Name"), control("textbox", "Amount", amount), control("button", "Post"))
    root = AccessibleNode("top", "window", "Books", box=Rect(0, 0, 90, 90), children=controls)
    return Tree([root], [Window(1, 1, "Books", root.box)], lambda pid: True)


def observed(before, after):
    desktop = SimpleNamespace(named_files=NamedFiles())
    settler = DesktopSettler(SimpleNamespace(desktop=desktop, latest=after, url="app://books", exited=False))
    settler.begin(before)
    return settler.observation()


@pytest.mark.parametrize(
    ("after", "only_moved"),
    [(form("Amount"), True), (form(), False), (form("Post"), False), (form("Amount", amount=""), False)],
)
def test_only_a_move_to_a_field_that_changes_nothing_else_is_harmless(after, only_moved):
    assert observed(form(), after).moved_focus is only_moved


def test_a_field_is_flagged_by_the_step_that_makes_it_invalid():
    assert observed(form(), form(invalid="Amount")).flagged == ("Amount",)
    assert observed(form(invalid="Amount"), form(invalid="Amount")).flagged == ()


def test_one_new_label_in_a_dialog_is_its_answer_and_a_new_page_is_not():
    def dialog(*labels):
        texts = tuple(AccessibleNode(label, "text", label) for label in labels)
        root = AccessibleNode("top", "dialog", "Find", box=Rect(0, 0, 90, 90), children=texts)
        return Tree([root], [Window(1, 1, "Find", root.box)], lambda pid: True)

    assert [each.text for each in observed(dialog("Find:"), dialog("Find:", "Not found")).messages] == ["Not found"]
    assert not observed(dialog("Find:"), dialog("On error:", "Title:")).messages


@pytest.mark.parametrize("main", ["preferences", "Preferences", "Files"])
@pytest.mark.parametrize("stays_open", [True, False])
def test_a_dialog_is_gone_once_it_has_closed_whatever_the_main_window_is_called(main, stays_open):
    def windows(has_dialog):
        dialog = AccessibleNode("dialog", "dialog", "Preferences", box=Rect(300, 300, 90, 90))
        roots = [*[dialog] * has_dialog, AccessibleNode("top", "window", main, box=Rect(0, 0, 900, 900))]
        return Tree(roots, [Window(each.box.width, 1, each.name, each.box) for each in roots], lambda pid: True)

    observation = observed(windows(True), windows(stays_open))
    assert has_heading(observation, Pattern(("Preferences",)), gone=True) is stays_open
