"""Describes Chromium, and so Electron, whose applications are pages in its windows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from refrain.surfaces.desktop.atspi import roles
from refrain.surfaces.desktop.atspi.calls import Application, method
from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit
from refrain.surfaces.desktop.node import TABLES, AccessibleNode, State

_EMBEDDED = "\ufffc"  # stands for a child in its parent's text


class Chromium(Toolkit):
    has_table_rows = True  # its Table interface counts the headers as a row of cells
    lists_shut_options = False
    selects_in_combo_box = False

    @staticmethod
    def matches(name: str, version: str) -> bool:
        return name == "chromium"

    def state_bits(self, bits: int) -> int:
        return bits | roles.SHOWING if bits & roles.VISIBLE else bits  # no viewport marks what a page scrolls away

    async def wake(self, app: Application, paths: Sequence[str]) -> None:
        """Its windows are empty until it sees a sign of a screen reader, such as a request for attributes."""
        await app.ask(*(method(path, "Accessible.GetAttributes") for path in paths))

    def reads_hidden_child(self, parent_role: str, index: int, count: int) -> bool:
        """A drop-down list's name is its label. Only the selected item of its hidden list tells its value."""
        return parent_role == "combobox"

    def corrected(self, node: AccessibleNode) -> AccessibleNode | None:
        if node.role == "document":
            return replace(node, states=node.states | {State.SCROLLS})
        if node.role == "text" and node.children:  # a label or a paragraph, whose children have its text again
            return replace(node, role="generic", name="")
        if node.role == "textbox":
            return replace(node, value=node.value.replace(_EMBEDDED, ""))
        if node.role == "combobox":
            chosen = (each.name for each in node.walk() if each is not node and State.SELECTED in each.states)
            return replace(node, name=node.value or node.name, value=next(chosen, ""))
        return _table(node) if node.role in TABLES else node


def _table(node: AccessibleNode) -> AccessibleNode:
    """Numbers the rows through the groups that hold them, and sets the header apart."""
    rows = [row for child in node.children for row in ((child,) if child.role == "row" else child.children)]
    rows = [row for row in rows if row.role == "row"]
    has_header = bool(rows) and any(each.role == "columnheader" for each in rows[0].children)
    is_ragged = len({len(row.children) for row in rows}) > 1  # with spans, a cell's number is not its column's
    numbered = (replace(row, index=number) for number, row in enumerate(rows, -1 if has_header else 0))
    return replace(node, states=node.states | ({State.INCOMPLETE} if is_ragged else set()), children=tuple(numbered))
