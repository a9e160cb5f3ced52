"""Describes a widget as an Element, so that targeting treats it like an element of a web page."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

from refrain.lexicon.text import fold, same_label, shorten, squeeze
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.desktop.commands_in_lists import may_be_a_command
from refrain.surfaces.desktop.node import CHOOSERS, DIALOGS, ITEMS, MASK, MENU_ITEMS, TABLES, State
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.targeting.element import CONTROLS, FIELDS, TOGGLES, Cell, Element, ElementCapture, Page

MESSAGES = frozenset({"status", "alert"})
_UNSAVED = re.compile(r"^[*•●]\s*|\s*[*•●](?=\s[-–—]\s|$)")
_SAME_TRAITS = ("disabled", "password", "checked", "hidden")
_LANDMARKS = {"menubar": "menu", "menu": "menu", "toolbar": "toolbar", "tablist": "tablist"}
_OPTIONS = MENU_ITEMS | {"option"}
_COLONS = (":", "：")
_PEERS = 8
_RIVALS = 60
_COUNTERPARTS = 3
_NEAR = 250  # pixels between a label and what it may be for
_ADJACENT = 20  # pixels between a field and a label that is over it, under it or after it
_STRIP = 90  # pixels of height for one line of settings, with a subtitle
_MISNAMED: WeakKeyDictionary[Widget, bool] = WeakKeyDictionary()  # a name is asked for many times in one reading


def key_in(handle: str) -> str:
    """Returns the node key that an element's handle holds."""
    return handle.rpartition("|")[0]


def heading_of(top: Widget) -> str:
    """Returns a window's title without the mark of unsaved changes, which would make it look like another window."""
    return squeeze(_UNSAVED.sub("", top.node.name))


def page_of(tree: Tree, url: str, top: Widget | None = None) -> Page:
    main = top if top and top in tree.windows and not is_dialog(tree, top) else tree.main
    if main is None:
        return Page(url)
    dialogs = [each for each in tree.windows if is_dialog(tree, each) and top in (None, each)]
    headings = dict.fromkeys(filter(None, map(heading_of, (main, *dialogs))))
    return Page(url, main.node.name, heading_of(main), tuple(headings))


def is_dialog(tree: Tree, top: Widget) -> bool:
    return top.node.role in DIALOGS or top in tree.modals


def is_listed(widget: Widget) -> bool:
    """Says whether a widget counts by itself, as opposed to layout or the label inside a control."""
    node = widget.node
    if node.role in ("generic", "separator", "scrollbar") or (node.role in ("group", "img") and not node.label):
        return False
    if (node.role in DIALOGS and widget.parent) or (node.role not in _OPTIONS and widget.within({"combobox"})):
        return False
    if widget.within({"spinbutton"}):
        return False  # its field and its arrows
    if widget.sheet:
        # Its first pane stands for it, and its cells are found by `sheet/lookup.py`.
        return widget.sheet is widget and widget is next(each for each in widget.top.walk() if each.sheet)
    if node.role in ("text", "cell", "img"):
        holder = widget.within(CONTROLS - {"tab", "listbox"} | {"cell", "columnheader"})
        return holder is None and (node.role == "cell" or bool(node.label))
    return not (node.role == "tab" and not node.box and not node.label)


def name_of(widget: Widget) -> str:
    """Returns a widget's name. A field has none if what is drawn contradicts it, and then goes by its label."""
    name = reported_name(widget)
    if not (name and widget.node.role in FIELDS):
        return name
    if widget not in _MISNAMED:
        _MISNAMED[widget] = _is_misnamed(widget, name)
    return "" if _MISNAMED[widget] else name


def reported_name(widget: Widget) -> str:
    """Returns the name that its application gives, without a shortcut. An icon's button is named by its tooltip."""
    node = widget.node
    name = "" if node.role in MESSAGES else node.label.partition("\t")[0]
    if not name and node.role in ("combobox", "spinbutton"):  # the label may be tied to the field inside it
        name = next((each.node.label for each in widget.walk() if each.node.role == "textbox"), "")
    return squeeze(name or (node.hint if node.role in TOGGLES | {"button"} else ""))


def text_of(widget: Widget) -> str:
    node = widget.node
    if State.PASSWORD in node.states:
        return ""
    if node.role in FIELDS - {"listbox"} or node.role == "progressbar":
        return state_of(widget).value
    if (widget.sheet and node.role == "cell") or State.ADDRESSED in node.states:
        return node.value  # its name is its address
    if node.role == "row":
        return "\t".join(map(text_of, widget.children))
    if node.role in CONTROLS - {"listbox", "tab"} or node.role in ("text", "cell", "columnheader", "heading"):
        inner = [text_of(child) for child in widget.children if node.role in MENU_ITEMS | {"treeitem"}]
        return "\n".join(filter(None, [node.value if node.role == "cell" and node.value else name_of(widget), *inner]))
    own = node.name.strip() if node.role not in ("generic", "img", "scrollbar") else ""
    lines = [line for child in widget.children if (line := text_of(child))]
    return "\n".join(lines if own in lines or not own else [own, *lines])


def dialog_text(top: Widget) -> str:
    """Returns a dialog's title and labels, without the values of its controls."""
    labels = [each for each in top.walk() if each.node.role in ("text", "heading") and is_listed(each)]
    labels = [each for each in labels if not each.within(TABLES | CHOOSERS)]
    return shorten(" ".join(dict.fromkeys([heading_of(top), *map(name_of, labels)])), 400)


def items_of(holder: Widget) -> list[Widget]:
    roles = {"tablist": ("tab",), "table": ("row",)}.get(holder.node.role, ("option", "treeitem", "row", *MENU_ITEMS))
    items = [each for each in holder.walk() if each.node.role in roles and each.node.index >= 0]
    return [each for each in items if each is not holder and (roles != ("tab",) or each.parent is holder)]


def label_of_item(item: Widget) -> str:
    return next(filter(None, map(name_of, item.children)), "") if item.node.role == "row" else name_of(item)


def state_of(widget: Widget) -> ControlState:
    node = widget.node
    checked = bool(node.states & {State.CHECKED, State.PRESSED}) if State.CHECKABLE in node.states else None
    if node.role in ("combobox", "spinbutton"):
        value = next((each.node.value for each in widget.walk() if each.node.role == "textbox"), node.value)
        state = ControlState(value, focused=State.EDITOR in node.states)
        return replace(state, chosen=(squeeze(value),)) if node.role == "combobox" else state
    if State.EDITOR in node.states:
        return ControlState(node.value, focused=True)
    if widget.sheet or State.ADDRESSED in node.states:
        return ControlState(node.value)
    if node.role == "document" and State.EDITABLE in node.states:
        return ControlState("\n".join(map(text_of, widget.children)), editor="rich")  # its name is only its title
    if node.role in TABLES | {"listbox", "tablist"}:
        chosen = tuple(label_of_item(each) for each in items_of(widget) if State.SELECTED in each.node.states)
        return ControlState(", ".join(chosen), chosen=chosen)
    value = node.value if node.role in FIELDS or node.value else name_of(widget)
    return ControlState(value, checked, mixed=_is_half_ticked(widget))


def _is_half_ticked(widget: Widget) -> bool:
    """GTK also calls the radio buttons of a group with no choice indeterminate. Those are simply not checked."""
    return widget.node.states >= {State.CHECKABLE, State.MIXED} and widget.node.role not in ("radio", "menuitemradio")


def nearby_label(widget: Widget) -> tuple[str, bool]:
    """Returns the text of the widget's label, and whether that label is clearly its own."""
    label = label_for(widget)
    text = name_of(label) if label else ""
    return text, bool(label) and (widget.node.role in FIELDS or _is_a_bare_toggle(widget) or text.endswith(_COLONS))


def label_for(widget: Widget) -> Widget | None:
    """Returns the label to the widget's left, or else above it, or else far to its left if that ends in a colon.

    A field with none of those goes by the check box or radio button that it follows.
    """
    box, is_a_field = widget.node.box, widget.node.role in FIELDS
    if not box or widget.parent is None or widget.within({"row", "menubar"}):
        return None
    if widget.in_popup and not _is_in_a_popup_form(widget):
        return None
    beside = _to_the_left(widget)
    if widget.within({"toolbar"}):
        return _nearest(beside, _ADJACENT) if is_a_field else None
    if _is_a_bare_toggle(widget):
        return _label_after(widget) or _title_of_strip(widget) or _nearest(beside, _NEAR) or _far_label(widget, beside)
    if is_a_field and not reported_name(widget) and widget.within({"option"}) and (title := _title_of_strip(widget)):
        return title
    if label := _nearest(beside, _NEAR):
        return label
    if not is_a_field:
        return None
    over = [
        (box.y - each.node.box.bottom, each)
        for each in _others(widget)
        if abs(each.node.box.x - box.x) < _ADJACENT
        if not _is_a_document(widget) or _has_colon(each)  # which may be under any text
    ]
    above = _nearest(over, _ADJACENT)
    if above and any(map(str.isalpha, above.node.label)):
        return above
    far = None if above or _is_a_document(widget) else _nearest(beside, widget.top.node.box.width)
    if far and _has_colon(far):
        return far
    is_bare = not (reported_name(widget) or _is_a_document(widget))
    return (
        toggle_before(widget) or above or (_title_of_strip(widget) or _far_label(widget, beside) if is_bare else None)
    )


def _is_in_a_popup_form(widget: Widget) -> bool:
    """A popover may hold a form. What floats in its application's window would be given the labels beneath it."""
    takes_a_label = widget.node.role in FIELDS - {"listbox"} or _is_a_bare_toggle(widget)
    return takes_a_label and widget.top.window is not None and widget.top.window.popup


def _is_a_bare_toggle(widget: Widget) -> bool:
    """Says whether it is a check box or a switch with no words and no tooltip."""
    return State.CHECKABLE in widget.node.states and widget.node.role not in ITEMS and not reported_name(widget)


def _label_after(toggle: Widget) -> Widget | None:
    """A check box comes before its words. A label with a colon is for what follows it."""
    if toggle.node.role not in ("checkbox", "radio"):
        return None
    box = toggle.node.box
    if _nearest(_to_the_left(toggle), _ADJACENT):
        return None
    level = (each for each in _others(toggle) if box.y <= each.node.box.centre[1] < box.bottom)
    label = _nearest([(each.node.box.x - box.right, each) for each in level], _ADJACENT)
    return label if label and not _has_colon(label) else None


def _title_of_strip(control: Widget) -> Widget | None:
    """Returns the first label of a line of settings that has its title at one end and this one control at the other."""
    for strip in control.ancestors():
        if strip.parent is None or strip.node.box.height > _STRIP:
            break
        inside = [each for each in strip.walk() if each is not strip and control not in each.path()]
        if labels := [each for each in inside if each.node.role == "text" and each.node.label and each.node.box]:
            has_others = any(each.node.role in FIELDS or State.CHECKABLE in each.node.states for each in inside)
            is_beside = labels[0].node.box.right <= control.node.box.x + 2 or strip.node.role == "option"
            return labels[0] if is_beside and not has_others and not labels[0].within({"button"}) else None
    return None


def _far_label(control: Widget, beside: list[tuple[int, Widget]]) -> Widget | None:
    """A label at the other end of the line is the control's if one form holds both, and not two panes side by side."""
    label = _nearest(beside, control.top.node.box.width)
    return label if label and label.parent is control.parent else None


def toggle_before(field: Widget) -> Widget | None:
    """Returns the check box or radio button whose words lead to the field, as in "(o) Pages: [1-2]"."""
    if not field.node.box or field.node.role not in FIELDS or field.within({"row", "toolbar"}):
        return None
    beside = _to_the_left(field)
    toggle = _nearest(beside, _NEAR, TOGGLES)
    return toggle if toggle and (_has_colon(toggle) or _nearest(beside, _ADJACENT, TOGGLES)) else None


def _others(widget: Widget) -> list[Widget]:
    roles, line = CONTROLS | {"text"}, widget.path()
    return [each for each in widget.top.walk() if each.node.role in roles and each.node.box and each not in line]


def _to_the_left(widget: Widget) -> list[tuple[int, Widget]]:
    """Returns the labels and controls on its line, each with the gap from there to the widget."""
    box = widget.node.box
    level = (each for each in _others(widget) if box.y <= each.node.box.centre[1] < box.bottom)
    return [(box.x - each.node.box.right, each) for each in level]


def _nearest(gaps: list[tuple[int, Widget]], reach: int, roles: Collection[str] = ("text",)) -> Widget | None:
    """Returns the nearest within reach, provided that it has one of these roles."""
    in_reach = sorted(((gap, each) for gap, each in gaps if -2 <= gap <= reach), key=_first)
    nearest = next((each for _, each in in_reach if is_listed(each)), None)
    return nearest if nearest and nearest.node.role in roles else None


def _is_a_document(field: Widget) -> bool:
    """Tells a text area that takes up most of a main window from a form's field with several lines."""
    window = field.top.node
    is_large = field.node.box.height > window.box.height / 2 and window.role not in DIALOGS
    return State.MULTILINE in field.node.states and is_large


def labels_saying(top: Widget, words: str) -> list[Widget]:
    """Returns the labels in a window that say just these words."""
    texts = (each for each in top.walk() if each.node.role == "text" and each.node.box)
    return [each for each in texts if same_label(words, each.node.label) and is_listed(each)]


def is_named_after_group(field: Widget) -> bool:
    name = reported_name(field)
    return bool(name) and any(
        each.node.role == "group" and same_label(name, name_of(each)) for each in field.ancestors()
    )


def _is_misnamed(field: Widget, name: str) -> bool:
    """Says whether a field has a label of its own, and yet the name of its group or of a label that is elsewhere.

    Applications do tie a label to the wrong field, and nobody who looks at the window can tell.
    """
    own = label_for(field)
    if own is None or same_label(name, own.node.label) or not any(map(str.isalpha, own.node.label)):
        return False
    if is_named_after_group(field):
        return True
    namesakes = labels_saying(field.top, name)
    if not namesakes or any(_may_be_for(each, field, own) for each in namesakes):
        return False
    fields = (each for each in field.top.walk() if each.node.role in FIELDS and is_listed(each))
    return any(map(_has_colon, namesakes)) or any(label_for(each) in namesakes for each in fields)


def _may_be_for(label: Widget, field: Widget, own: Widget) -> bool:
    """A label may also be over its field, or follow it, as in "Wait: [5] minutes". One with a colon does not follow."""
    text, box = label.node.box, field.node.box
    is_level, is_in_line = box.y <= text.centre[1] < box.bottom, text.x < box.right and box.x < text.right
    is_over = is_in_line and -2 <= box.y - text.bottom <= _ADJACENT
    is_after = is_level and -2 <= text.x - box.right <= _ADJACENT
    is_under = is_in_line and -2 <= text.y - box.bottom <= _ADJACENT and own.node.box.bottom > box.y + 2
    return is_over or ((is_after or is_under) and not _has_colon(label))


def _has_colon(label: Widget) -> bool:
    return label.node.label.endswith(_COLONS)


def element_of(tree: Tree, widget: Widget, url: str) -> Element:
    node, top, name = widget.node, widget.top, name_of(widget)
    near, labelled = nearby_label(widget)
    in_dialog = is_dialog(tree, top)
    default = next((each for each in top.walk() if State.DEFAULT in each.node.states), None) if in_dialog else None
    is_an_item = node.role in ITEMS and not (widget.sheet or widget.in_popup or State.ADDRESSED in node.states)
    inner = widget.walk() if node.role in ("combobox", "spinbutton") else [widget]
    editable = not is_an_item and any(State.EDITABLE in each.node.states for each in inner)
    # In a cell's editor, Enter only ends the edit.
    single_line = editable and State.MULTILINE not in node.states and State.EDITOR not in node.states
    opens = bool(node.states & {State.OPENS, State.EXPANDABLE})
    traits = {trait: trait in node.states for trait in _SAME_TRAITS} | {
        "badge": _has_a_badge(widget),
        "behind": tree.is_behind(widget),
        "cell": is_an_item,
        "record": is_an_item and _names_a_record(widget),
        "cut-off": node.role in FIELDS and any(State.CUT_OFF in each.node.states for each in widget.ancestors()),
        "editable": editable,
        "settable": node.role in ("slider", "spinbutton"),
        "labelled": labelled,
        "mixed": _is_half_ticked(widget),
        "opens": opens,
        "shut": opens and State.EXPANDED not in node.states and not (node.role in MENU_ITEMS and widget.children),
        "submit": widget is default,
    }
    corner = top.window.box if top.window else top.node.box
    element = Element(
        role=node.role,
        name=name,
        labels=labels_of(widget),
        near=near,
        sections=_sections(widget),
        dialog=(heading_of(top) or "(untitled)") if in_dialog else "",
        overlay=dialog_text(top) if in_dialog else "",
        landmark=_landmark(widget),
        page=page_of(tree, url, top),
        tag=_tag(widget),
        html_id=node.ident,
        type="password" if State.PASSWORD in node.states else "",
        hint=squeeze(node.hint),
        text=_own_text(widget),
        path="/".join(f"{each.node.role}[{each.node.index}]" for each in widget.path()[1:]),
        box=(node.box.x - corner.x, node.box.y - corner.y, node.box.width, node.box.height) if node.box else (),
        peers=_peers(widget),
        value="" if State.PASSWORD in node.states or node.role not in FIELDS else state_of(widget).value,
        submits=name_of(default) if default and single_line else "",
        traits=tuple(trait for trait, holds in traits.items() if holds),
    )
    element = _in_its_row(element, widget)
    # Toolkits reuse nodes, as a list does for other rows. What a node now stands for is part of its handle.
    meaning = (node.role, name, element.page.heading, element.dialog, element.sections[:1], row_texts(element))
    digest = hashlib.blake2s(repr(meaning).encode(errors="replace"), digest_size=6).hexdigest()
    return replace(element, handle=f"{node.key}|{digest}")


def _has_a_badge(item: Widget) -> bool:
    """Says whether an item is a title and a count, as "Inbox" "5" is. Among "Room" "5" and "Room" "6" it is not."""
    labels, holder = labels_of(item), item.within({"listbox"})
    if not (holder and item.node.role == "option" and len(labels) == 2 and re.fullmatch(r"\d{1,4}\+?", labels[1])):
        return False
    others = [name_of(each) for each in items_of(holder) if each is not item]
    return bool(others) and not any(name.startswith(labels[0]) for name in others)


def _names_a_record(item: Widget) -> bool:
    """Tells a list's data from a command that is drawn in a cell, which stands last in its row or in other rows too."""
    holder, row = item.within(TABLES | {"listbox"}), item.within({"row"})
    if holder is None or not (holder.node.role in TABLES or State.ONLY_SELECTS in holder.node.states):
        return False
    if row is None or sum(bool(name_of(cell)) for cell in row.children) < 2:
        return not may_be_a_command(name_of(item), _item_labels(holder))
    name, worded = name_of(item), [cell for cell in row.children if name_of(cell)]
    if not (others := [each for each in items_of(holder) if each is not row]):
        return False  # with one row, nothing tells a command from data
    is_repeated = any(name_of(cell) == name for each in others for cell in each.children)
    return not is_repeated and not (worded[1:] and item is worded[-1])


def _item_labels(holder: Widget) -> Iterator[str]:
    yield from map(label_of_item, items_of(holder))


def row_texts(element: Element) -> list[str]:
    return [cell.text for cell in element.cells if not cell.editable]


def capture_of(tree: Tree, widget: Widget, url: str, *, reading: bool) -> ElementCapture:
    """Describes a widget for the recorder, with the widgets that could be mistaken for it."""
    element = element_of(tree, widget, url)
    name = "" if reading and element.name == element.text else element.name
    listed = [each for each in tree.widgets if is_listed(each) and tree.is_behind(each) == tree.is_behind(widget)]
    alike = [
        each for each in listed if each.node.role == element.role and (not name or same_label(name, name_of(each)))
    ]
    rivals = [element_of(tree, each, url) for each in alike[: _RIVALS + 1] if each is not widget]
    if table := widget.within(TABLES):
        counts = Counter(fold(text) for row in items_of(table) for text in set(map(text_of, row.children)))
        cells = tuple(replace(cell, shared=counts[fold(cell.text)] > 1) for cell in element.cells)
        element = replace(element, cells=cells)
    controls = [each for each in listed if each.node.role in CONTROLS and each is not widget]
    labels = dict.fromkeys(f"{each.node.role} {name_of(each)}" for each in controls if name_of(each))
    position = alike.index(widget) + 1 if widget in alike else 1
    others = (each for each in listed if element.labels and each.node.role == element.role and each not in alike)
    sharing = [each for each in others if {name_of(each), *labels_of(each)} & set(element.labels)]
    lookalikes = tuple(element_of(tree, each, url) for each in sharing[:_RIVALS])
    capture = ElementCapture(element, tuple(rivals), position, len(alike), tuple(labels), lookalikes=lookalikes)
    return _with_likes(capture, tree, widget, url)


def _with_likes(capture: ElementCapture, tree: Tree, widget: Widget, url: str) -> ElementCapture:
    """Adds the others of its kind in its row, and what has its place in other rows. A target must tell them apart."""

    def likes_in(row: Widget) -> list[Widget]:
        return [each for each in row.walk() if each.node.role == widget.node.role and is_listed(each)]

    row, table = widget.within({"row"}), widget.within(TABLES)
    if not (row and table and widget in (neighbours := likes_in(row))):
        return capture
    place, other_rows = neighbours.index(widget), [each for each in items_of(table) if each is not row]
    counterparts = [each for other in other_rows[:_COUNTERPARTS] for each in likes_in(other)[place : place + 1]]
    return replace(
        capture,
        neighbours=tuple(element_of(tree, each, url) for each in neighbours),
        place=place + 1,
        counterparts=tuple(element_of(tree, each, url) for each in counterparts),
    )


def shown_value(widget: Widget) -> str:
    if State.PASSWORD in widget.node.states:
        return MASK * 4 if widget.node.value else ""
    return state_of(widget).value if widget.node.role in FIELDS - {"listbox"} | {"progressbar"} else ""


def column_of(widget: Widget) -> str:
    """Returns the header of the column that it is in, if it is in a table's body."""
    cell = next(
        (each for each in (widget, *widget.ancestors()) if each.parent and each.parent.node.role == "row"), None
    )
    table = widget.within(TABLES)
    is_in_body = cell and table and cell.node.role != "columnheader" and not widget.sheet
    return columns_of(table).get(cell.node.index, "") if is_in_body and cell and table else ""


def columns_of(table: Widget) -> dict[int, str]:
    return {each.node.index: name_of(each) for each in table.walk() if each.node.role == "columnheader"}


def _own_text(widget: Widget) -> str:
    if widget.node.role in FIELDS:
        return ""
    return shorten(text_of(widget), 200) if widget.parent else name_of(widget)


def labels_of(widget: Widget) -> tuple[str, ...]:
    """Returns the labels that an item's name is made of, if there are several."""
    if widget.node.role not in ITEMS | {"button", "link"}:
        return ()
    drawn = widget.node.labels or (each.name for each in widget.node.walk() if each.role == "text")
    labels = tuple(filter(None, map(squeeze, drawn)))
    return labels if len(labels) > 1 and name_of(widget) in map(" ".join, (labels, dict.fromkeys(labels))) else ()


def _first(pair: tuple[int, Widget]) -> int:
    return pair[0]


def _in_its_row(element: Element, widget: Widget) -> Element:
    row = widget if widget.node.role == "row" else widget.within({"row"})
    if widget.sheet or not row or row.node.index < 0 or not (table := row.within(TABLES)):
        return element
    columns, line = columns_of(table), [widget, *widget.ancestors()]
    cells = [
        Cell(text, columns.get(cell.node.index, ""), own=cell in line, editable=cell.node.role in FIELDS)
        for cell in row.children
        if (text := squeeze(text_of(cell)))
    ]
    column = next((columns.get(cell.node.index, "") for cell in row.children if cell in line), "")
    return replace(element, cells=tuple(cells), row_kind="table", row_number=row.node.index + 1, column=column)


def _sections(widget: Widget) -> tuple[str, ...]:
    if widget.sheet:
        return _sheet_name(widget.sheet)
    holders = [each for each in widget.ancestors() if each.node.role in {"group", "tab", "toolbar", *MENU_ITEMS}]
    return tuple(name for each in holders if (name := name_of(each)))


def _sheet_name(sheet: Widget) -> tuple[str, ...]:
    """Returns the name on a sheet's tab, if its workbook has other sheets."""
    tabs = (each for each in sheet.top.walk() if each.node.role == "tab" and State.SELECTED in each.node.states)
    among_others = (name_of(each) for each in tabs if each.parent and len(each.parent.children) > 1)
    return tuple(name for name in among_others if name and squeeze(sheet.node.name).endswith(name))[:1]


def _landmark(widget: Widget) -> str:
    if widget.node.role in MENU_ITEMS:
        return "menu"
    return _LANDMARKS.get(widget.parent.node.role, "") if widget.parent else ""


def _tag(widget: Widget) -> str:
    """Returns the HTML tag by which `acting/` knows that the surface picks options itself, or that a field has one
    line.
    """
    if widget.node.role in CHOOSERS | TABLES | {"tablist", "menu"} and not widget.sheet:
        return "select"
    if widget.node.role in ("textbox", "spinbutton"):
        return "textarea" if State.MULTILINE in widget.node.states else "input"
    return ""


def _peers(widget: Widget) -> tuple[str, ...]:
    """Returns the names of the nearest controls in reading order. A list's items are data, and do not count."""
    controls = [
        each
        for each in widget.top.walk()
        if each is widget
        or (each.node.role in CONTROLS - {"tab"} and name_of(each) and not each.within(TABLES | CHOOSERS))
    ]
    start = max(0, controls.index(widget) - _PEERS // 2)
    return tuple(name_of(each) for each in controls[start : start + _PEERS + 1] if each is not widget)
