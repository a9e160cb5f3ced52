"""What a selector finds, and the target that a recording makes of it, on trees that are written out here."""

from dataclasses import replace
from itertools import count

import pytest

from refrain.acting.action import Action
from refrain.acting.context import StepContext
from refrain.acting.fence.risk import risk_of
from refrain.flow.model import Target
from refrain.lexicon import load_lexicon
from refrain.session.selectors import as_target, parse_selector
from refrain.surfaces.desktop import matching
from refrain.surfaces.desktop.atspi.editors import with_editor
from refrain.surfaces.desktop.elements import capture_of, element_of
from refrain.surfaces.desktop.node import AccessibleNode, Rect, Window
from refrain.surfaces.desktop.query import in_active_dialog
from refrain.surfaces.desktop.tree import Tree
from refrain.surfaces.protocol import Selector
from refrain.targeting.bound import BoundTarget
from refrain.targeting.describe import describe
from refrain.targeting.exact import mismatches
from refrain.targeting.naming import DescribeContext
from refrain.targeting.resolver import resolve
from refrain.targeting.similarity import appearance_of

KEYS = count()


def node(role, name="", *children, box=(), states="", **fields):
    key = fields.pop("key", str(next(KEYS)))
    return AccessibleNode(
        key, role, name, states=frozenset(states.split()), box=Rect(*box), children=children, **fields
    )


def window(*children):
    return node("window", "Books", *children, box=(0, 0, 600, 400), states="active")


def tree_of(root):
    return Tree([root], [Window(1, 1, "Books", root.box)], lambda pid: True)


def table(*lines, headers=("Item", "Count", "Remark")):
    def row(number, texts, role="cell"):
        cells = (node(role, text, box=(at * 100, 20 + number * 20, 100, 20), index=at) for at, text in enumerate(texts))
        return node("row", "", *cells, index=number)

    return node("table", "", *[row(-1, headers, "columnheader")] * bool(headers), *map(row, count(), lines))


def found(tree, written, row=""):
    selector = replace(parse_selector(written, str, {}), row=row)
    widgets = matching.by_selector(tree, selector, "fill")
    return [each for each in widgets if not mismatches(Target(row=row), element_of(tree, each, ""))], selector


def recorded(tree, widget, selector):
    context = DescribeContext(load_lexicon(), lambda text: ["Nut"] * (text == "Nut"), address=as_target(selector))
    return describe(capture_of(tree, widget, "", reading=False), context).target


FORM = window(
    node("text", "Price:", box=(0, 0, 90, 20)),
    node("spinbutton", "", node("textbox", box=(100, 0, 80, 20), states="editable"), box=(100, 0, 99, 20), key="price"),
    node("combobox", "", node("textbox", "City", states="editable"), box=(100, 30, 99, 20), key="city"),
    node("textbox", hint="Search", box=(100, 60, 99, 20), key="search"),
    node("textbox", "Total (EUR)", box=(100, 90, 99, 20), key="total"),
    node("text", "Notes:", box=(300, 120, 90, 20)),
    node("textbox", box=(300, 144, 200, 90), states="multiline", key="notes"),
    node("text", "Backup", box=(0, 300, 90, 20)),
    node("button", box=(100, 300, 40, 20), states="checkable", key="backup"),
)


@pytest.mark.parametrize("label", ["Price", "City", "Search", "Total", "Notes", "Backup"])
def test_a_field_is_found_by_the_words_that_a_person_takes_for_its_label(label):
    assert [each.node.key for each in found(tree_of(FORM), f"label={label}")[0]] == [label.lower()]


def line(number, label, name="", role="textbox", left=100):
    """A label, and a field to its right whose key is that label's first word."""
    field = node(role, name, box=(left, number * 30, 99, 20), key=label.split()[0].strip(":").lower())
    return node("text", label, box=(0, number * 30, 90, 20)), field


def keys_for(label, *children):
    return [each.node.key for each in found(tree_of(window(*children)), f"label={label}")[0]]


@pytest.mark.parametrize("colon", [":", ""])
def test_the_label_that_is_drawn_wins_over_one_that_is_tied_to_the_wrong_field(colon):
    form = (*line(0, f"Source{colon}", f"Comment{colon}"), *line(1, f"Comment{colon}"))
    assert (keys_for("Source", *form), keys_for("Comment", *form)) == (["source"], ["comment"])
    tree = tree_of(window(*form))
    [field], selector = found(tree, "label=Source")
    assert recorded(tree, field, selector) == Target("textbox", near="Source")
    assert not matching.by_target(tree, Target("textbox", "Comment"))


def test_labels_over_their_fields_may_be_tied_to_the_field_before():
    def stacked(top, label, name):
        return node("text", label, box=(0, top, 90, 20)), node("textbox", name, box=(0, top + 22, 99, 20), key=label)

    assert keys_for("Town", *stacked(0, "Street", "Town"), *stacked(46, "Town", "")) == ["Town"]


def test_a_field_that_is_named_after_its_group_is_recorded_by_its_label():
    tree = tree_of(window(node("group", "Files", *line(0, "Recent:", "Files", "spinbutton"))))
    [field], selector = found(tree, "label=Recent")
    assert recorded(tree, field, selector) == Target("spinbutton", near="Recent")
    assert found(tree, "label=Files")[0] == [field]


def test_a_label_that_follows_its_field_still_names_it():
    minutes = node("text", "minutes", box=(204, 0, 60, 20))
    seconds = node("textbox", "seconds", box=(270, 0, 50, 20)), node("text", "seconds", box=(324, 0, 60, 20))
    assert keys_for("minutes", *line(0, "Wait:", "minutes"), minutes, *seconds) == ["wait"]


@pytest.mark.parametrize(
    "other",
    [
        (node("textbox", "Port", box=(400, 300, 99, 20)),),
        (node("text", "Port:", box=(0, 300, 90, 20)), node("textbox", "Port:", box=(100, 300, 99, 20))),
        (node("text", "Port:", box=(0, 300, 90, 20)), node("textbox", "proxy-port", box=(100, 300, 99, 20))),
    ],
)
def test_two_fields_with_a_claim_to_a_label_are_both_found(other):
    assert len(keys_for("Port", *line(0, "Port:"), *other)) == 2


def test_a_label_that_names_a_field_and_is_drawn_at_it_is_not_that_of_the_field_under_it():
    assert keys_for("Find", *line(0, "Find:", "Find:"), node("listbox", box=(0, 24, 200, 90))) == ["find"]


def test_a_label_with_a_colon_reaches_across_a_wide_form():
    assert keys_for("Name", *line(0, "Name:", left=450), *line(2, "File name:")) == ["name"]


def test_a_label_whose_field_is_unknown_is_not_taken_for_a_part_of_another():
    assert keys_for("Name", node("text", "Name:", box=(0, 200, 90, 20)), *line(0, "File name:")) == []


@pytest.mark.parametrize("written", ["role=listbox[name=Files]", 'role=listbox[name="Files"i]'])
def test_the_last_letter_of_a_name_is_not_taken_for_a_flag(written):
    assert parse_selector(written, str, {}).name == "Files"


def test_a_label_in_a_modal_dialog_comes_before_a_name_behind_it():
    beside = node("text", "City", box=(0, 0, 90, 20)), node("textbox", box=(100, 0, 99, 20), key="new")
    dialog = node("dialog", "Add", *beside, box=(0, 0, 200, 90), states="modal")
    tree = Tree([FORM, dialog], [Window(2, 1, "Add", dialog.box), Window(1, 1, "Books", FORM.box)], lambda pid: True)
    assert [each.node.key for each in found(tree, "label=City")[0]] == ["new"]


@pytest.mark.parametrize(("column", "text"), [("Count", "2"), ("Remark", "")])
def test_a_cell_that_is_named_by_its_column_is_recorded_without_its_text(column, text):
    tree = tree_of(window(table(("Bolt", "1", "long"), ("Nut", "2", ""))))
    [cell], selector = found(tree, f"label={column}", "Nut")
    assert cell.node.name == text
    assert recorded(tree, cell, selector) == Target("cell", row="Nut", column=column)


@pytest.mark.parametrize(
    ("headers", "texts"),
    [
        (("Price (EUR)", "Remark"), ["2"]),
        (("price\nNumeric", "Remark"), ["2"]),
        (("Price ▲", "Remark"), ["2"]),
        (("Price (EUR)", "Price"), ["3"]),
        (("Price (EUR)", "Price (USD)"), ["2", "3"]),
        (("Prices", "Old price"), []),
    ],
)
def test_a_column_goes_by_the_first_words_of_its_header_unless_another_has_just_those(headers, texts):
    tree = tree_of(window(table(("Bolt", "1", "4"), ("Nut", "2", "3"), headers=("Item", *headers))))
    assert [each.node.name for each in found(tree, "label=Price", "Nut")[0]] == texts


def test_a_column_that_was_named_by_its_first_words_is_recorded_with_its_whole_header():
    tree = tree_of(window(table(("Bolt", "1"), ("Nut", "2"), headers=("Item", "Price (EUR)"))))
    [cell], selector = found(tree, "label=Price", "Nut")
    assert recorded(tree, cell, selector) == Target("cell", row="Nut", column="Price (EUR)")


def test_a_cell_of_a_list_with_no_headers_is_recorded_by_its_place_in_its_row():
    tree = tree_of(window(table(("Bolt", "1", "long"), ("Nut", "2", "short"), headers=())))
    cells, selector = found(tree, "role=cell", "Nut")
    assert recorded(tree, cells[2], replace(selector, nth=3)) == Target("cell", row="Nut", nth="3")


def test_an_editor_belongs_to_the_cell_that_it_begins_in_and_presses_no_button():
    editor = node("textbox", box=(100, 40, 260, 20), states="editable", key="editor")
    dialog = replace(window(table(("Bolt", "1"), ("Nut", "2")), node("button", "OK", states="default")), role="dialog")
    tree = tree_of(*with_editor([dialog], editor))
    element = element_of(tree, tree.by_key["editor"], "")
    assert (element.row_number, element.column, element.submits) == (2, "Count", "")


@pytest.mark.parametrize(("is_active", "keys"), [(True, ["asked"]), (False, [])])
def test_a_dialog_that_is_not_modal_comes_first_while_it_has_the_keyboard(is_active, keys):
    main, dialog = window(node("textbox")), node("dialog", "Go To", node("textbox", key="asked"), box=(9, 9, 90, 90))
    stack = [Window(2, 1, "Go To", dialog.box, is_active), Window(1, 1, "Books", main.box, not is_active)]
    tree = Tree([main, dialog], stack, lambda pid: True)
    fields = [each for each in tree.widgets if each.node.role == "textbox"]
    assert len(fields) == 2 and [each.node.key for each in in_active_dialog(tree, fields)] == keys


def cards(*lines, role="option"):
    def card(at, line):
        labels = (node("text", text) for text in line.split(";"))
        return node(role, "", *labels, box=(0, at * 40, 300, 40), index=at)

    return tree_of(window(node("listbox", "", *map(card, count(), lines), box=(0, 0, 300, 400))))


def described(tree, said, *values):
    """Records a click on the first card."""
    first = next(each for each in tree.widgets if each.node.role in ("option", "button"))
    context = DescribeContext(load_lexicon(), lambda text: [v for v in values if v in text], address=Target(name=said))
    capture = capture_of(tree, first, "", reading=False)
    return describe(capture, context), capture.element


LISBON = "Lisbon;Portugal;Europe/Lisbon • Current timezone"


@pytest.mark.parametrize(
    ("line", "said", "values", "name"),
    [
        (LISBON, "Portugal", ("Lisbon", "Portugal"), "Lisbon Portugal"),
        (LISBON, "", ("Lisbon", "Portugal"), "Lisbon Portugal"),
        (LISBON, "Portugal", ("Lisbon",), "Lisbon Portugal"),
        ("Ann Lee;ann@example.org;Sales", "Sales", ("Ann Lee", "Sales"), "Ann Lee Sales"),
        ("Ann Lee;Sales;Room 4", "Ann Lee Sales Room 4", ("Ann Lee", "Sales"), "Ann Lee Sales Room 4"),
        ("Ann Lee;Head of Sales;Room 4", "Ann Lee", ("Ann Lee", "Sales"), "Ann Lee Head of Sales Room 4"),
    ],
)
def test_an_item_keeps_the_labels_that_it_was_addressed_by(line, said, values, name):
    assert described(cards(line), said, *values)[0].target == Target("option", name)


def test_a_button_keeps_the_label_that_says_what_it_does():
    tree = cards("Delete;Ann Lee;Sales;Room 4", role="button")
    assert described(tree, "Ann Lee", "Ann Lee", "Sales")[0].target.name == "Delete Ann Lee Sales Room 4"


def test_labels_that_another_item_has_too_do_not_name_it():
    tree = cards("Ann Lee;Sales;Room 4", "Ann Lee;Sales;Room 9")
    assert described(tree, "", "Ann Lee", "Sales")[0].target.name == "Ann Lee Sales Room 4"


@pytest.mark.parametrize(
    ("city", "country", "lines", "chosen"),
    [
        ("York", "UK", ("New York;UK;GMT", "York;USA;EST", "York;UK;GMT"), 2),
        ("北京", "中国", ("北京市;中国;Asia", "北京;中国;Asia"), 1),
        ("York", "UK", ("York;North;UK",), 0),
        ("York", "UK", (LISBON, "New York;UK;GMT", "York Minster;UK;GMT", "Leeds;York;UK", "UK;York;GMT"), None),
        ("Bissau", "Guinea", ("Bissau;Guinea Bissau;GMT",), None),
        ("York", "USA", ("York;USA;Maine", "York;USA;Nebraska"), None),
    ],
)
def test_a_replay_takes_the_one_item_that_has_those_labels_whole(city, country, lines, chosen):
    description, element = described(cards(LISBON), "Portugal", "Lisbon", "Portugal")
    evidence = replace(appearance_of(element), traits=" ".join(description.traits))
    target = replace(description.target, name="{{ city }} {{ country }}")
    bound, tree = BoundTarget.bind(target, evidence, {"city": city, "country": country}), cards(*lines)
    candidates = [element_of(tree, each, "") for each in tree.widgets if each.node.role == "option"]
    winner = resolve(bound, candidates, load_lexicon()).element
    assert winner == (None if chosen is None else candidates[chosen])
    assert chosen is None or winner in [element_of(tree, each, "") for each in matching.by_target(tree, bound.target)]


@pytest.mark.parametrize(("height", "is_found"), [(24, True), (150, True), (350, False)])
def test_a_text_area_is_named_by_the_label_above_it_unless_it_is_the_document(height, is_found):
    area = node("textbox", box=(10, 30, 500, height), states="editable multiline")
    tree = tree_of(window(node("text", "Translation", box=(10, 10, 500, 14)), area))
    assert bool(matching.by_selector(tree, Selector("", label="Translation"), "fill")) == is_found


@pytest.mark.parametrize(
    ("rows", "verb", "is_held"),
    [
        ([("Pay rent", "May"), ("Buy milk", "June")], "click", False),
        ([("Pay rent", "May"), ("Buy milk", "June")], "dblclick", False),
        ([("Pay rent",), ("Buy milk",)], "click", False),
        ([("Pay rent",), ("Buy milk",)], "dblclick", True),
        ([("May", "Pay rent")], "click", True),
        ([("Pay rent", "May"), ("Pay rent", "June")], "click", True),
    ],
)
def test_a_records_name_is_no_command_and_a_button_drawn_in_a_cell_is(rows, verb, is_held):
    lines = (node("row", "", *(node("cell", text) for text in row), index=at) for at, row in enumerate(rows))
    tree = tree_of(window(node("table", "", *lines)))
    cell = next(each for each in tree.widgets if each.node.name == "Pay rent")
    step = StepContext(Action(verb), element_of(tree, cell, "app://books"))
    assert bool(risk_of(step, load_lexicon())) == is_held


@pytest.mark.parametrize("role", ["option", "cell"])
@pytest.mark.parametrize(
    ("labels", "is_held"),
    [
        (("Delete all data", "General", "Fonts"), True),
        (("Empty trash", "General", "Fonts"), True),
        (("Remove item", "Open", "Export as CSV", "Properties"), True),
        (("Pay rent",), True),
        (("Pay rent", "Buy milk", "Call Ann"), False),
        (("Trash", "Inbox", "Sent", "Archive"), False),
    ],
)
def test_a_click_in_a_list_of_commands_is_held(role, labels, is_held):
    items = [node(role, text) for text in labels]
    rows = (node("row", "", cell, index=at) for at, cell in enumerate(items))
    holder = node("table", "", *rows) if role == "cell" else node("listbox", "", *items, states="only_selects")
    tree = tree_of(window(holder))
    item = next(each for each in tree.widgets if each.node.name == labels[0])
    step = StepContext(Action("click"), element_of(tree, item, "app://books"))
    assert bool(risk_of(step, load_lexicon())) == is_held


OPTIONS = window(
    node("toolbar", "", node("button", "Page Preview", box=(0, 0, 20, 20), states="checkable"), box=(0, 0, 99, 20)),
    node(
        "toolbar",
        "",
        node("text", "Page", box=(200, 0, 40, 20)),
        node("spinbutton", box=(245, 0, 60, 20), key="page"),
        box=(200, 0, 200, 20),
    ),
    node("text", "1", box=(100, 30, 20, 20)),
    node("radio", "Range:", box=(0, 55, 70, 20), states="checkable", key="choice"),
    node("textbox", box=(100, 55, 99, 20), key="range"),
    node("group", "Default name", node("textbox", box=(10, 120, 99, 20), key="default"), box=(0, 100, 200, 50)),
    node("group", "Margins", node("textbox", box=(10, 180, 40, 20)), node("textbox", box=(60, 180, 40, 20))),
    node("text", "Files:", box=(0, 250, 60, 20)),
    node("text", "12", box=(100, 250, 60, 20), key="files"),
)


@pytest.mark.parametrize(
    ("verb", "label", "keys"),
    [
        ("fill", "Page", ["page"]),
        ("fill", "Range", ["range"]),
        ("check", "Range", ["choice"]),
        ("fill", "Default name", ["default"]),
        ("fill", "Margins", []),
        ("get", "Files", ["files"]),
        ("click", "Files", []),
    ],
)
def test_a_label_leads_to_what_a_person_would_take_it_for(verb, label, keys):
    widgets = matching.by_selector(tree_of(OPTIONS), Selector("", label=label), verb)
    assert [each.node.key for each in widgets] == keys


def strip(y, *children, role="generic"):
    return node(role, "", *children, box=(0, y, 800, 40), key=f"strip {y}")


SETTINGS = window(
    strip(
        0,
        node("text", "Sync", box=(0, 9, 40, 20)),
        node("switch", box=(750, 9, 40, 20), key="sync", states="checkable"),
    ),
    strip(
        50,
        node("text", "Width", box=(0, 52, 40, 16)),
        node("text", "In pixels", box=(0, 70, 60, 16)),
        node("spinbutton", box=(700, 60, 90, 20), key="width"),
        role="option",
    ),
    strip(
        100,
        node("checkbox", box=(0, 109, 20, 20), key="keep", states="checkable"),
        node("text", "Keep", box=(24, 109, 40, 20)),
    ),
    strip(150, node("text", "Total", box=(0, 159, 40, 20)), node("text", "12.50", box=(50, 159, 40, 20), key="total")),
    node("generic", "", node("text", "Inbox", box=(0, 209, 40, 20)), box=(0, 200, 100, 300), key="side"),
    node("generic", "", node("textbox", box=(700, 209, 90, 20)), box=(100, 200, 700, 300), key="pane"),
)


@pytest.mark.parametrize(("verb", "label"), [("check", "Sync"), ("fill", "Width"), ("check", "Keep"), ("get", "Total")])
def test_a_control_with_no_name_goes_by_the_title_of_its_line(verb, label):
    tree, selector = tree_of(SETTINGS), Selector("", label=label)
    (widget,) = matching.by_selector(tree, selector, verb)
    assert (widget.node.key, element_of(tree, widget, "").near) == (label.lower(), label)


def test_a_text_in_another_pane_is_no_label():
    assert not matching.by_selector(tree_of(SETTINGS), Selector("", label="Inbox"), "fill")


def test_a_field_after_a_radio_button_is_recorded_by_its_words_and_not_by_a_number_above():
    (widget,), selector = found(tree := tree_of(OPTIONS), "label=Range")
    assert recorded(tree, widget, selector) == Target("textbox", near="Range")


@pytest.mark.parametrize(("more", "is_a_record"), [((), False), ((("Buy milk", "2", "Monday"),), True)])
def test_a_cell_of_a_tables_only_row_may_be_a_command(more, is_a_record):
    tree = tree_of(window(table(("Delete", "1", "Friday"), *more)))
    (cell,) = matching.by_selector(tree, Selector("", text="Delete"), "click")
    assert ("record" in element_of(tree, cell, "").traits) == is_a_record


@pytest.mark.parametrize(("verb", "role"), [("check", "checkbox"), ("uncheck", "checkbox"), ("fill", "textbox")])
def test_the_verb_decides_whose_label_stands_between_a_check_box_and_a_field(verb, role):
    def sheet(top, title):
        box = node("checkbox", box=(0, top, 16, 20), states="checkable", key=f"checkbox {title}")
        field = node("textbox", box=(100, top, 99, 20), key=f"textbox {title}")
        return box, node("text", title, box=(20, top, 70, 20)), field

    tree = tree_of(window(*sheet(0, "North"), *sheet(30, "South")))
    widgets = matching.by_selector(tree, parse_selector("label=South", str, {}), verb)
    assert [each.node.key for each in widgets] == [f"{role} South"]
