"""What of a name or a row is kept in a target, and what is a record's data."""

from dataclasses import replace

import pytest

from refrain.flow.model import Evidence, Target
from refrain.lexicon import load_lexicon
from refrain.targeting.bound import BoundTarget
from refrain.targeting.describe import describe
from refrain.targeting.element import Cell, Element, ElementCapture, Page
from refrain.targeting.exact import mismatches
from refrain.targeting.naming import DescribeContext, names_a_state
from refrain.targeting.resolver import resolve

LEXICON = load_lexicon()


def context(*values, **more):
    return DescribeContext(LEXICON, lambda text: [value for value in values if value in text], **more)


def link(name, *cells, role="link", **facts):
    in_row = {"cells": tuple(map(Cell, cells)), "row_kind": "list"} if cells else {}
    return Element(role=role, name=name, text=name, **in_row, **facts)


@pytest.mark.parametrize(
    ("recorded", "fellow", "fits", "misfits"),
    [
        ("Ann Lee (HR)", "Bo Chen (IT)", "Cy (Sales)", "Cy Young (Sales)"),
        ("Open Ann Lee", "Open Bo Chen", "Open Cy", "Open Cy Young"),
        ("Dossier Ann Lee", "Dossier Bo Chen", "Dossier Cy", "Dossier Cy Young"),
        ("Ann Lee – 5 min ago", "", "Cy – just now", "Bo – Cy"),
    ],
)
def test_a_name_that_holds_a_value_fits_another_record_and_not_its_lookalike(recorded, fellow, fits, misfits):
    capture = ElementCapture(link(recorded), fellows=(link(fellow),) if fellow else ())
    described = describe(capture, context("Ann Lee"))
    target = replace(described.target, name=described.target.name.replace("Ann Lee", "Cy"))
    assert [mismatches(target, link(name), described.traits) for name in (fits, misfits)] == [[], ["name"]]


def test_a_row_is_named_by_the_part_of_its_cell_that_is_the_value():
    described = describe(ElementCapture(link("Edit", "Ann Lee (HR)", role="button")), context("Ann Lee"))
    assert described.target == Target("button", "Edit", row="Ann Lee")
    assert not mismatches(described.target, link("Edit", "Ann Lee (IT)", role="button"), described.traits)
    assert mismatches(described.target, link("Edit", "Ann Lee Jones (IT)", role="button"), described.traits)


@pytest.mark.parametrize(
    ("varies", "css", "wanted"),
    [
        (False, "li:first-child .e", Target("button", "Edit", row="Ann Lee")),
        (True, "li:first-child .e", Target("button", "Edit", css="li:first-child .e")),
        (True, "#row1 .e", Target("button", "Edit", row="Ann Lee")),
    ],
)
def test_only_a_selector_for_whatever_was_found_lets_go_of_the_row(varies, css, wanted):
    mine, other = (link("Edit", name, role="button") for name in ("Ann Lee", "Bo Chen"))
    capture = ElementCapture(mine, (replace(other, row_number=2),), counterparts=(other,))
    assert describe(capture, context(varies=varies, address=Target(css=css))).target == wanted


def test_a_line_number_is_no_label():
    editor = Element(role="textbox", near="1", selectors=("div.editor.has-focus", "div.editor", "body > div"))
    assert describe(ElementCapture(editor), context()).target == Target("textbox", css="div.editor")


@pytest.mark.parametrize(
    ("selector", "is_a_state"),
    [(".row-hover", True), ("li.isSelected", True), (".is-new", True), (".opener", False), ("#open", False)],
)
def test_state_classes(selector, is_a_state):
    assert names_a_state(selector) is is_a_state


def test_a_veto_does_not_pass_a_position_on_to_the_next_field():
    fields = [Element(role="textbox", field=name, path=name) for name in ("region", "customer")]
    bound = BoundTarget(Target("textbox", nth="1"), Evidence(field="customer", traits="placed"))
    assert resolve(bound, fields, LEXICON).element is None
    assert resolve(bound, fields[::-1], LEXICON).element == fields[1]


def test_a_selector_that_holds_a_value_never_heals_to_the_recorded_record():
    evidence, recorded = Evidence(html_id="ann", test_id="ann"), Element(role="button", html_id="ann", test_id="ann")
    bound = BoundTarget.bind(Target("button", css="#{{ who }}"), evidence, {"who": "bo"})
    assert resolve(bound, [recorded], LEXICON).element is None


def test_a_shape_is_not_found_by_its_place_among_the_shapes_around_it():
    cells = (Cell("Billing"), Cell("Stock", own=True))
    shape = Element(text="Stock", cells=cells, row_kind="list", selectors=("svg > g:nth-of-type(2)",))
    assert describe(ElementCapture(shape, counterparts=(Element(),)), context("Stock")).target == Target(name="Stock")


def test_a_record_s_name_is_its_key_though_it_is_a_link_like_the_one_that_is_clicked():
    mine, other = (link("Delete", name) for name in ("Ann Lee", "Bo Chen"))
    capture = ElementCapture(mine, (replace(other, row_number=2),), fellows=(link("Ann Lee"),))
    assert describe(capture, context()).target == Target("link", "Delete", row="Ann Lee")


def test_a_place_on_the_page_never_takes_the_place_of_a_row_that_a_value_names():
    box = Element(cells=(Cell("Ann Lee"),), row_kind="list", selectors=("body > div:nth-of-type(2) > i",))
    assert describe(ElementCapture(box), context("Ann Lee")).target.row == "Ann Lee"


def test_a_field_in_a_table_goes_by_its_first_cell_and_not_by_its_type():
    cells = (Cell("due", "Column"), Cell("date", "Type"))
    field = Element(role="textbox", cells=cells, row_kind="table", column="Value")
    assert describe(ElementCapture(field), context()).target.row == "due"


@pytest.mark.parametrize(
    ("then", "now", "beside", "found"),
    [
        ("Title 1-20 of 27 pages", "Title 1-20 of 26 pages", "Status", True),
        ("Name (12)", "Name (9)", "Status", True),
        ("Due (30)", "Due (60)", "Due (30)", False),
        ("30 days", "60 days", "Status", False),
        ("Week 12", "Week 13", "Status", False),
    ],
)
def test_a_count_in_a_columns_header_may_change(then, now, beside, found):
    cells = (Cell("Ann Lee", now), Cell("Open", beside))
    move = Element(role="link", name="Move", column=now, cells=cells, row_kind="table")
    for target, evidence in (
        (Target("link", "Move", row="Ann Lee"), Evidence(column=then)),
        (Target("link", "Move", row="Ann Lee", column=then), None),
    ):
        assert bool(resolve(BoundTarget(target, evidence), [move], LEXICON, heal=False).winner) is found


@pytest.mark.parametrize(
    ("traits", "heading", "path", "found"),
    [
        ("soft", "Bug #7", "main/div[2]/a", True),
        ("", "Bug #7", "main/div/a", False),
        ("soft", "Bug #7", "main/section/p/a", False),
        ("soft", "Account settings", "main/div/a", False),
    ],
)
def test_with_no_peer_kept_a_heading_may_differ_only_on_a_like_page_that_a_value_chose(traits, heading, path, found):
    edit = Element(
        role="link", name="Edit", path=path, peers=("Watch",), page=Page(heading=heading, headings=(heading,))
    )
    bound = BoundTarget.bind(
        Target("link", "Edit"), Evidence(heading="Feature #*", path="main/div/a", traits=traits), {}
    )
    assert bool(resolve(bound, [edit], LEXICON).winner) is found


def test_an_element_that_only_a_selector_finds_keeps_the_words_that_it_was_called_by():
    label = Element(name="Approve", text="Approve", tag="span", traits=("unlisted",), selectors=("main > b > span",))
    assert describe(ElementCapture(label), context(address=Target(name="Approve"))).target.name == "Approve"


def test_a_switch_keeps_its_role_beside_fields_that_have_none():
    capture = ElementCapture(Element(role="switch", name="Urgent", tag="div"), fellows=(Element(tag="div"),))
    assert describe(capture, context(varies=True)).target == Target("switch", "Urgent")


def test_what_a_drawn_select_shows_does_not_name_it():
    box = Element(name="Draft", text="Draft", tag="span", near="Status", traits=("clickable", "labelled"))
    assert not describe(ElementCapture(box), context(address=Target(css="#status .box"), chooses=True)).target.name


@pytest.mark.parametrize("kind", ["table", "list", "loose"])
@pytest.mark.parametrize("has_path", [True, False])
@pytest.mark.parametrize("key", ["K-{}", "{} min ago"])
def test_one_of_thousands_of_twins_never_fits_another_row(kind, has_path, key):
    def button(number, place=1):
        cells = (Cell("Kay", shared=True), Cell(key.format(number)), Cell("Open", shared=True, own=True))
        path = (f"div:nth-of-type({number}) > button:nth-of-type({place})",) * has_path
        return Element(
            f"{number}.{place}", "button", "Open", cells=cells, row_kind=kind, row_number=number, selectors=path
        )

    others = [button(number) for number in (8, 9)]
    described = describe(ElementCapture(button(7), (button(7, 2), *others), position=-1, count=200), context())
    target = replace(described.target, css="")
    assert not target.nth and not mismatches(target, button(7), described.traits)
    assert all(mismatches(target, other, described.traits) for other in others)
