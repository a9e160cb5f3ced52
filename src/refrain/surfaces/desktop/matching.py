"""Lists the widgets that a selector or a target may mean. The rules that decide among them are in `targeting/`."""

from __future__ import annotations

from collections.abc import Callable

from refrain.errors import Code, RefrainError
from refrain.flow.model import Target
from refrain.flow.verbs import VERBS, Trait
from refrain.lexicon.text import fold, same_label
from refrain.surfaces.desktop.elements import (
    column_of,
    is_listed,
    is_named_after_group,
    label_for,
    labels_of,
    labels_saying,
    name_of,
    nearby_label,
    reported_name,
    text_of,
    toggle_before,
)
from refrain.surfaces.desktop.node import State
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.protocol import Selector
from refrain.targeting.element import CONTROLS, FIELDS, TOGGLES, Element
from refrain.targeting.exact import mismatches, without_counts
from refrain.targeting.parts import has_labels, has_words


def by_selector(tree: Tree, selector: Selector, verb: str) -> list[Widget]:
    _refuse_selector(selector.css or selector.xpath)
    if selector.focus:
        return _holder_of_focus(tree)
    widgets = [each for each in tree.widgets if is_listed(each) and selector.role in ("", each.node.role)]
    if selector.row and (cells := _under_header(widgets, selector.label or selector.text)):
        return cells
    if selector.label:
        in_reach = [each for each in widgets if not tree.is_behind(each)]
        found = _labelled(in_reach, selector.label, verb) or _labelled(widgets, selector.label, verb)
        if selector.row and not any(each.within({"row"}) for each in found):
            return _under_longer_headers(widgets, selector.label) or found
        return found
    if selector.text:
        return _by_text(widgets, selector.text, verb)
    named = [each for each in widgets if not selector.name or same_label(selector.name, name_of(each))]
    return named or [each for each in widgets if fold(selector.name) in fold(name_of(each))]  # shown as near misses


def by_target(tree: Tree, target: Target) -> list[Widget]:
    _refuse_selector(target.css or target.xpath)

    def may_be_named(widget: Widget) -> bool:
        name = name_of(widget)
        is_whole = same_label(without_counts(target.name), without_counts(name)) or same_label(target.name, name)
        return is_whole or has_words(name, target.name) or has_labels(labels_of(widget), target.name)

    widgets = [each for each in tree.widgets if is_listed(each) and target.role in ("", each.node.role)]
    return [each for each in widgets if not target.name or may_be_named(each)]


def names_a_column(tree: Tree, selector: Selector) -> bool:
    """Says whether `role=cell[name="Count"]` with a row means a column, as it does in a sheet."""
    if not (selector.role == "cell" and selector.row):
        return False
    return bool(_under_header([each for each in tree.widgets if is_listed(each)], selector.name))


def name_behind_tooltip(tree: Tree, selector: Selector) -> str:
    """Returns the name of the button that the selector calls by its tooltip, if no button has that for a name."""
    if selector.role != "button" or not selector.name or selector.nth:
        return ""
    buttons = [each for each in tree.widgets if each.node.role == "button" and is_listed(each)]
    if any(same_label(selector.name, name_of(each)) for each in buttons):
        return ""
    names = {name_of(each) for each in buttons if same_label(selector.name, each.node.hint)}
    return names.pop() if len(names) == 1 else ""


def ranker(wanted: Selector | Target) -> Callable[[Element], int]:
    """Ranks a candidate as 2 if it matches, as 1 if it only contains the selector's text, and otherwise as 0."""
    target = wanted if isinstance(wanted, Target) else Target(name=wanted.name, row=wanted.row)
    text = wanted.text if isinstance(wanted, Selector) else ""
    return lambda element: 0 if mismatches(target, element) else 2 if not text or same_label(text, element.name) else 1


def _holder_of_focus(tree: Tree) -> list[Widget]:
    """The focus may be on a part of a control, or on a nameless view that no target could find again."""
    if (focus := tree.focus) is None:
        return []
    if State.PARAGRAPH in focus.node.states and (document := focus.within({"document"})):
        return [document]  # a paragraph has only its text for a name, which is the next run's data
    holders = [focus, *(each for each in focus.ancestors() if each.node.role in CONTROLS - {"tab"} | {"cell"})]
    return [each for each in holders if is_listed(each)][:1]


def _labelled(widgets: list[Widget], label: str, verb: str) -> list[Widget]:
    """The verb decides between a field and a check box with the same words. What is read may be a plain text."""
    controls = [each for each in widgets if each.node.role in FIELDS or State.CHECKABLE in each.node.states]
    fields = [each for each in controls if each.node.role in FIELDS]
    toggles = [each for each in controls if each.node.role not in FIELDS]
    if _has(verb, Trait.TOGGLES) and any(same_label(label, name_of(e) or nearby_label(e)[0]) for e in toggles):
        return _by_label(toggles, label)
    if _has(verb, Trait.TYPES | Trait.CHOOSES):
        if named := [each for each in toggles if same_label(label, name_of(each))]:
            following = [each for each in fields if toggle_before(each) in named]
            return following or _by_label(controls, label)
        return _by_label(fields, label) or _by_label(controls, label)
    if found := _by_label(controls, label) or (_values(widgets, label) if _has(verb, Trait.LOOKS) else []):
        return found
    buttons = [each for each in widgets if each.node.role == "button"]
    named = [each for each in buttons if same_label(label, name_of(each))]
    return named or [each for each in buttons if same_label(label, nearby_label(each)[0])]


def _values(widgets: list[Widget], label: str) -> list[Widget]:
    """Returns the texts that follow a label, as in "Size: 4 kB"."""
    drawn = [each for each in widgets if each.node.role == "text" and same_label(label, name_of(each))]
    level = [
        each
        for each in widgets
        if each.node.role == "text" and each.node.box and each not in drawn
        if any(each.node.box.y <= own.node.box.centre[1] < each.node.box.bottom for own in drawn if own.node.box)
    ]
    return [each for each in level if label_for(each) in drawn]


def _has(verb: str, traits: Trait) -> bool:
    return verb in VERBS and VERBS[verb].has(traits)


def _by_label(fields: list[Widget], label: str) -> list[Widget]:
    """Goes by a field's name and the label beside it, else by its hint, and only then by a part of a label.

    It returns every field that has a claim, so that the step is ambiguous if nothing decides between them.
    """
    drawn = [each for top in dict.fromkeys(each.top for each in fields) for each in labels_saying(top, label)]
    titles = (label_for(each) for each in fields if each.within({"option"}))  # those of a list's items are not listed
    drawn += [each for each in titles if each and same_label(label, name_of(each))]
    named = [each for each in fields if same_label(label, name_of(each))]
    beside = {each: own for each in fields if drawn and (own := label_for(each)) in drawn}
    # A label that both names a field and is drawn at it is taken. So is a field whose name is drawn.
    taken = [beside[each] for each in named if each in beside]
    free = [each for each, own in beside.items() if own not in taken and each not in named and not _shows_name(each)]
    rivals = [each for each in free if each.node.role in FIELDS]
    if named:
        is_a_field = any(each.node.role in FIELDS for each in named)
        # A slider that shares its label with a spin button sets the same value.
        rivals = [each for each in rivals if is_a_field and each.node.role != "slider"]
        return [each for each in fields if each in named or each in rivals]
    if found := rivals or [each for each in free if not name_of(each)] or [e for e in beside if e.node.role in FIELDS]:
        return found
    in_group = [each for each in fields if same_label(label, reported_name(each)) and is_named_after_group(each)]
    hinted = [each for each in fields if same_label(label, each.node.hint)]
    if found := in_group or hinted or _alone_in_group(fields, label):
        return found
    if any(name_of(each).endswith((":", "：")) for each in drawn):
        return []  # "Name:" is there, and which field it is for is unknown. It is not that of "File name:".
    return [each for each in fields if has_words(name_of(each) or nearby_label(each)[0], label)]


def _alone_in_group(fields: list[Widget], title: str) -> list[Widget]:
    """A box with a title stands for its field, if it has only one."""
    groups = {each for field in fields for each in field.ancestors() if each.node.role == "group"}
    inner = (
        [each for each in group.walk() if each.node.role in FIELDS and is_listed(each)]
        for group in groups
        if same_label(title, name_of(group))
    )
    alone = [each[0] for each in inner if len(each) == 1]
    return [each for each in fields if each in alone]


def _shows_name(field: Widget) -> bool:
    name = name_of(field)
    return bool(name) and (field.node.role not in FIELDS or bool(labels_saying(field.top, name)))


def _under_header(widgets: list[Widget], header: str) -> list[Widget]:
    """Returns a column's cells. A control that is in a cell stands for it, unless it is only there to edit it."""
    if not any(each.node.role == "columnheader" and same_label(header, name_of(each)) for each in widgets if header):
        return []
    under = [each for each in widgets if State.EDITOR not in each.node.states and same_label(header, column_of(each))]
    return [each for each in under if not any(inner.node.role in TOGGLES for inner in each.walk() if inner is not each)]


def _under_longer_headers(widgets: list[Widget], words: str) -> list[Widget]:
    """Returns the cells of every column whose header starts with these words. A unit or a second line may follow."""
    headers = dict.fromkeys(fold(name_of(each)) for each in widgets if each.node.role == "columnheader")
    longer = (header for header in headers if header.startswith(f"{fold(words)} "))
    return [cell for header in longer for cell in _under_header(widgets, header)]


def _by_text(widgets: list[Widget], text: str, verb: str) -> list[Widget]:
    def words(widget: Widget) -> str:
        by_content = widget.node.role in ("textbox", "status", "alert") or State.ADDRESSED in widget.node.states
        return text_of(widget) if by_content else name_of(widget)

    only_reads = verb == "snapshot" or _has(verb, Trait.LOOKS)
    widgets = [each for each in widgets if only_reads or (each.parent and each.node.role != "textbox")]
    whole = [each for each in widgets if same_label(text, words(each))]
    found = whole or [each for each in widgets if fold(text) in fold(words(each))]
    found = [each for each in found if not any(each in other.ancestors() for other in found)]
    # A field and the label beside it have the same words.
    return [each for each in found if each.node.role in CONTROLS and not only_reads] or found


def _refuse_selector(selector: str) -> None:
    if selector:
        message = f'"{selector}" is CSS or XPath, which a desktop application does not have.'
        raise RefrainError(Code.INVALID_INPUT, message, 'Use a ref, text=..., label=... or role=button[name="Save"].')
