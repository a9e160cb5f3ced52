"""Renders a tree as the lines of a snapshot. The whole application has its long lists cut, and a part is complete."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from refrain.lexicon.text import fold, shorten, squeeze
from refrain.surfaces.desktop.elements import MESSAGES, is_listed, name_of, nearby_label, shown_value, text_of
from refrain.surfaces.desktop.node import DIALOGS, TABLES, State
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.protocol import Outline, OutlineLine, OutlinePart
from refrain.targeting.element import CONTROLS, FIELDS

_SKELETON_ITEMS = 10
_LISTS = TABLES | {"listbox"}
_BOXES = _LISTS | DIALOGS | {"window", "menubar", "menu", "toolbar", "tablist", "group", "document"}
_STATES = ("checked", "disabled", "selected", "expanded", "modal", "password")
_WHOLE = 10**8  # a budget above this asks for everything


@dataclass(frozen=True)
class Outliner:
    tree: Tree
    handle: Callable[[Widget], str]
    budget: int
    interactive: bool

    def whole(self) -> Outline:
        lines: list[OutlineLine] = []
        for top in self.tree.tops:
            if self.tree.is_in_scope(top) and not self.tree.is_behind(top):
                lines += self._lines(top, 0, skeleton=self.budget < _WHOLE)
            else:
                why = "behind a dialog" if self.tree.is_in_scope(top) else "another window"
                lines.append(OutlineLine(0, "control", (replace(self._part(top), states=(why,)),)))
        if self.tree.tops and not self.tree.is_accessible:
            note = "This application has no accessibility tree. Use `screenshot`, and act by coordinates."
            lines.append(OutlineLine(1, "message", (OutlinePart("status", text=note),)))
        elif any(State.CUT_OFF in each.node.states and not self.tree.is_behind(each) for each in self.tree.widgets):
            note = "Controls that are out of view are not listed. Use `scroll` to reach them."
            lines.append(OutlineLine(1, "text", (OutlinePart(text=note),)))
        return self._within_budget(iter(lines))

    def parts(self, starts: Sequence[Widget], *, skeleton: bool = False) -> Outline:
        outermost = [each for each in starts if not any(ancestors in starts for ancestors in each.ancestors())]
        return self._within_budget(line for each in outermost for line in self._lines(each, 0, skeleton=skeleton))

    def _within_budget(self, lines: Iterator[OutlineLine]) -> Outline:
        kept: list[OutlineLine] = []
        spent = 0
        for line in lines:
            if spent > self.budget:
                return Outline(tuple(kept), cut=True)
            kept.append(line)
            spent += sum(18 + min(300, len(part.name + part.text + part.value)) for part in line.parts)
        return Outline(tuple(kept))

    def _lines(self, widget: Widget, depth: int, *, skeleton: bool) -> Iterator[OutlineLine]:
        role, children = widget.node.role, widget.children
        if role == "row":
            if parts := tuple(self._row(widget)):
                yield OutlineLine(depth, "row", parts)
            return
        if is_listed(widget):
            is_cut = skeleton and role in _LISTS and len(children) > _SKELETON_ITEMS + 1
            if line := self._own_line(widget, depth, is_cut=is_cut):
                yield line
            if role in MESSAGES:
                children = [each for each in widget.walk() if each.node.role in CONTROLS]
            elif is_cut:
                children = children[:_SKELETON_ITEMS]
            depth += 1
        for child in children:
            yield from self._lines(child, depth, skeleton=skeleton)

    def _own_line(self, widget: Widget, depth: int, *, is_cut: bool) -> OutlineLine | None:
        role = widget.node.role
        if role in MESSAGES:
            text = squeeze(text_of(widget))
            return OutlineLine(depth, "message", (OutlinePart(role, text=text),)) if text else None
        if role in _BOXES:
            return OutlineLine(depth, "box", (self._box_part(widget, is_cut=is_cut),))
        if role in CONTROLS or role == "progressbar":
            return OutlineLine(depth, "control", (self._part(widget),))
        if self.interactive or role == "img":
            return None
        return OutlineLine(depth, "text", (OutlinePart(text=name_of(widget)),))

    def _box_part(self, widget: Widget, *, is_cut: bool) -> OutlinePart:
        part, is_partial = self._part(widget), bool(widget.node.states & {State.PARTIAL, State.SHEET})
        if is_cut:
            or_more = " or more" if is_partial else ""
            return replace(part, states=(f"{len(widget.children) - _SKELETON_ITEMS}{or_more} not shown",))
        return replace(part, states=("only some rows; `get table` reads all",)) if is_partial else part

    def _row(self, row: Widget) -> Iterator[OutlinePart]:
        if row.sheet:  # its cells go by name, and need no refs
            filled = (cell.node for cell in row.children if cell.node.value)
            yield from (OutlinePart(text=f"{each.name}: {squeeze(each.value)}", cell=each.index) for each in filled)
            return
        for number, cell in enumerate(row.children):
            controls = [each for each in cell.walk() if each.node.role in CONTROLS]
            for control in controls:
                yield replace(self._part(control), cell=number)
            if State.ADDRESSED in cell.node.states:
                yield OutlinePart(text=f"{cell.node.name}: {squeeze(cell.node.value)}", cell=number)
            elif not controls and (text := squeeze(text_of(cell))):
                first = number == 0 and row.node.index >= 0  # a row is picked by its first cell
                yield replace(self._part(cell), cell=number) if first else OutlinePart(text=text, cell=number)

    def _part(self, widget: Widget) -> OutlinePart:
        node, name = widget.node, name_of(widget)
        states = [state for state in _STATES if state in node.states]
        states += ["readonly"] if node.role == "textbox" and State.EDITABLE not in node.states else []
        states += ["opens"] if State.OPENS in node.states and widget.in_popup else []
        states += ["collapsed"] if State.EXPANDABLE in node.states and State.EXPANDED not in node.states else []
        if not name and node.role in CONTROLS:
            near = nearby_label(widget)[0] if node.role in FIELDS or not node.hint else ""
            if near:
                states.insert(0, f'near "{shorten(near, 60)}"')
            elif node.hint:
                states.insert(0, shorten(node.hint, 60))
        return OutlinePart(
            node.role, name, handle=self.handle(widget), states=tuple(states), value=shown_value(widget)[:2000]
        )


def containing_text(among: Iterable[Widget], text: str) -> list[Widget]:
    """Returns the widgets that hold the text. For a cell it returns the row."""
    widgets = [each for each in among if (is_listed(each) or (each.sheet and each.node.value)) and each.parent]
    hits = [each for each in widgets if fold(text) in fold(f"{_words(each)} {shown_value(each)} {each.node.hint}")]
    return list(dict.fromkeys(each.within({"row"}) or each for each in hits))


def _words(widget: Widget) -> str:
    return text_of(widget) if widget.node.role in MESSAGES or widget.node.role == "cell" else name_of(widget)
