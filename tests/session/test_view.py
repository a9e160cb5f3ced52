"""What is printed of an outline, with no browser."""

import random
import re

import pytest

from refrain.cli.render import session_lines
from refrain.errors import RefrainError
from refrain.lexicon.secrets import shipped_lexicon
from refrain.session.refs import as_ranges
from refrain.session.step_summary import _on_the_same_site, said
from refrain.session.view import CHANGE_BYTES, View
from refrain.surfaces.observation import Message, Observation
from refrain.surfaces.protocol import Outline, OutlineLine, OutlinePart
from refrain.targeting.element import Page
from refrain.vault import Vault

MENU = ("Home", "News", "Help", "People")


def control(name, handle, role="link", depth=0, **more):
    return OutlineLine(depth, "control", (OutlinePart(role, name, handle=handle, **more),))


def page(document, *names, role="link"):
    return [control(name, f"{document}:{at}", role, place="nav") for at, name in enumerate(names)]


def changes(view, *lines, new_page=True):
    return view.changes(Outline(lines), new_page=new_page).splitlines()


@pytest.fixture
def view():
    return View(Vault())


def test_navigation_keeps_its_refs_on_the_next_page(view):
    changes(view, *page("a", *MENU))
    assert changes(view, *page("b", "Orders", *MENU)) == [
        '- link "Orders" [ref=e5]',
        "(as before: e1-e4)",
    ]
    assert view.part("e2").handle == "b:2"


@pytest.mark.parametrize("second", [["Delete"], ["Speichern"], ["Approve"], ["Open", "Open"]])
def test_a_button_that_acts_or_has_a_twin_never_inherits_a_ref(view, second):
    changes(view, *page("a", second[0], role="button"))
    assert "[ref=e2]" in changes(view, *page("b", *second, role="button"))[0]
    assert view.part("e1").handle == "a:0"


def test_a_link_that_leads_elsewhere_gets_another_ref(view):
    changes(view, control("Edit", "a:1", place="/1/edit"))
    assert changes(view, control("Edit", "b:1", place="/2/edit")) == ['- link "Edit" [ref=e2]']


def test_a_link_in_a_row_hands_its_ref_to_the_navigation_but_takes_none(view):
    def row(document):
        return OutlineLine(0, "row", (OutlinePart("link", "Orders", handle=f"{document}:1", address="/orders"),))

    changes(view, row("a"))
    assert changes(view, control("Orders", "b:1", place="/orders", address="/orders")) == ['- link "Orders" [ref=e1]']
    assert changes(view, row("c")) == ['- row: link "Orders" [ref=e2]']


def test_only_a_link_that_two_navigations_have_is_printed_once(view):
    def box(role, *links):
        inner = (control(name, f"{role}{address}{len(links)}", depth=1, address=address) for name, address in links)
        return [OutlineLine(0, "box", (OutlinePart(role, "Box"),)), *inner]

    crumbs = box("navigation", ("Home", "/"), ("Orders", "/orders"), ("Open", "/1"))
    side = box("navigation", ("Orders", "/orders"), ("Open", "/2"))
    printed = "\n".join(changes(view, *crumbs, *side, *box("region", ("Home", "/"))))
    assert re.findall(r'link "(\w+)"', printed) == ["Home", "Open", "Orders", "Open", "Home"]


def test_what_stands_in_a_message_is_not_printed_as_part_of_the_box_before(view):
    box, message = (OutlineLine(0, kind, (OutlinePart("form", "Box"),)) for kind in ("box", "message"))
    lines = changes(view, box, control("In", "1", depth=1), message, control("Undo", "2", depth=1))
    assert lines == ['- form "Box":', '  - link "In" [ref=e1]', '- link "Undo" [ref=e2]']


@pytest.mark.parametrize(
    ("url", "printed"),
    [
        ("https://shop.example/a?b#c", "/a?b#c"),
        *((url, url) for url in ("https://shop.example.net/a", "https://shop.example:81/a", "http://shop.example/a")),
        ("https://shop.example//other.example/", "https://shop.example//other.example/"),
    ],
)
def test_an_address_is_printed_whole_once_the_site_changes(url, printed):
    assert told(url=url, url_path=_on_the_same_site(url, "https://shop.example/")) == [f"url: {printed}"]


def test_a_control_is_printed_again_only_once_it_is_enabled_or_invalid(view):
    def printed(*states):
        return bool(changes(view, control("Save", "a:1", "button", states=states), new_page=False))

    turns = [("disabled",), ("disabled",), (), ("expanded",), ("invalid",), ("invalid",)]
    assert [printed(*states) for states in turns] == [True, False, True, False, True, False]


def test_a_popup_that_opens_again_says_so(view):
    menu = OutlineLine(0, "popup", (OutlinePart("menu"),))
    items = [control(name, name, "menuitem", depth=1) for name in MENU]
    changes(view, menu, *items, new_page=False)
    assert changes(view, menu, *items, new_page=False) == ["- menu:", "(as before: e1-e4)"]


def test_a_days_ref_ends_in_its_number(view):
    def month(name):
        shut = {6: ("disabled",), 7: ("disabled",), 9: ("selected",)}
        days = (OutlinePart(name=str(n), handle=f"{name}-{n}", states=shut.get(n, ())) for n in range(1, 31))
        return OutlineLine(0, "days", (OutlinePart("calendar", name), *days))

    line = (
        '- calendar "2031-04" [selected: 9] [disabled: 6-7]: the days, in order, from "1" [ref=e101] to "30" [ref=e130]'
    )
    assert changes(view, month("2031-04")) == [line]
    assert view.snapshot(Outline((month("2031-04"),)), None) == line
    assert "[ref=e201]" in changes(view, month("2031-06"), new_page=False)[0]
    assert [view.part(ref).handle for ref in ("e115", "e215")] == ["2031-04-15", "2031-06-15"]
    with pytest.raises(RefrainError):
        view.part("e131")


@pytest.mark.parametrize("seed", range(20))
def test_long_lists_are_shortened_and_counted_and_keep_their_errors(view, seed):
    chance = random.Random(seed)
    links, rows = chance.randrange(300), chance.randrange(1, 300)
    bad = chance.randrange(rows)

    def row(n):
        note = OutlinePart("alert" if n == bad else "", text=f"Note {n}.", cell=1)
        return OutlineLine(0, "row", (OutlinePart("link", f"Item {n}", handle=f"r{n}"), note))

    menu = [control(f"Item m{n}", f"m{n}") for n in range(links)]
    text = "\n".join(changes(view, *menu, *map(row, range(rows)), control("Save", "save", "button")))
    assert len(text.encode()) <= CHANGE_BYTES and 'button "Save"' in text and f"Note {bad}." in text
    assert text.count("Item ") + sum(map(int, re.findall(r"and (\d+) more", text))) == links + rows


def test_refs_are_written_as_ranges():
    assert as_ranges(["e10", "e2", "e1", "e3", "e7", "e9"]) == "e1-e3 e7 e9-e10"


def told(*messages, new_page=False, printed="", **data):
    observation = Observation(Page("/"), "/", messages=messages)
    data |= said(observation, shipped_lexicon(), new_page=new_page, printed=printed)
    kept = {name: value for name, value in data.items() if value}
    return session_lines({"verb": "click", "target": "it"} | kept)[0][1:]


def test_only_what_the_page_marks_is_a_status():
    plain = [Message(text, "text", fresh=True) for text in ("CANCELOK", "Your number is 7")]
    printed = '- button "Cancel" [ref=e1]\n- button "OK" [ref=e2]'
    passed = Message("Loading...", live=True, fresh=True, gone=True)
    assert told(*plain, passed, Message("Saved", live=True, fresh=True), printed=printed) == [
        "status: Saved",
        "now shows: Your number is 7",
    ]
    assert told(Message("Dear Ann", fresh=True), new_page=True) == ["now shows: Dear Ann"]


def test_no_error_is_left_out():
    notes = [Message(f"Note {n}", live=True, fresh=True) for n in range(30)]
    assert "error: Too high" in told(*notes, Message("Too high", "error", fresh=True, in_row=True))


def test_many_writes_take_a_few_lines():
    writes = ["POST /a 200"] * 2 + [f"POST /{n} {500 if n == 9 else 200}" for n in range(15)]
    assert told(writes=writes) == [
        "wrote: POST /a 200 (2 times)",
        "wrote: POST /0 200",
        "wrote: POST /1 200",
        "wrote: POST /9 500",
        "wrote: 12 more, which --json lists",
    ]


def test_controls_that_only_count_up_take_one_line(view):
    hours = [control(f"{hour:02}", f"h{hour}", "option") for hour in range(24)]
    assert changes(view, *hours, control("00", "m0", "option"), control("01", "m1", "option")) == [
        '- option: the numbers, in order, from "00" [ref=e1] to "23" [ref=e24]',
        '- option "00" [ref=e25]',
        '- option "01" [ref=e26]',
    ]
    assert view.part("e10").name == "09"
    hours[5] = control("05", "drawn anew", "option")
    assert '"04" [ref=e5] "05" [ref=e27] "06" [ref=e7]' in view.snapshot(Outline(tuple(hours)), None)
