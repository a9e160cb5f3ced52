"""Finds the field in which a cell is being edited. A table lists only its cells, so events alone tell of that field."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from refrain.surfaces.desktop.atspi.bus import Peer
from refrain.surfaces.desktop.atspi.calls import get, method
from refrain.surfaces.desktop.atspi.reader import TreeReader, key_of
from refrain.surfaces.desktop.atspi.roles import ROLES
from refrain.surfaces.desktop.node import ITEMS, AccessibleNode, State

_EDITORS = ("textbox", "spinbutton", "combobox")
_MOST_NESTED = 3  # levels from a combo box down to the button in it that takes the focus


class CellEditors:
    def __init__(self) -> None:
        self._focused: dict[str, str] = {}  # by peer: the path of what has taken the focus since the last look
        self._fields: dict[str, str] = {}  # by peer: the path of the field that last had it

    def note_focus(self, peer: Peer, path: str) -> None:
        self._focused[peer.name] = path

    async def added_to(self, peer: Peer, roots: list[AccessibleNode]) -> list[AccessibleNode]:
        """Puts the field that last had the focus into the cell that it covers, unless the trees have it already."""
        if not any(each.role in ITEMS for root in roots for each in root.walk()):
            return roots
        known = {each.key for root in roots for each in root.walk()}
        focused = self._focused.pop(peer.name, "")
        if focused and key_of(peer, focused) not in known and (field := await _field_around(peer, focused)):
            self._fields[peer.name] = field
        path = self._fields.get(peer.name)
        if not path or key_of(peer, path) in known or not (editor := await TreeReader(peer, {}).at(path)):
            return roots
        return with_editor(roots, editor)


def with_editor(roots: Sequence[AccessibleNode], editor: AccessibleNode) -> list[AccessibleNode]:
    """Only the active window can have an open editor. While its list is open, no window may be active."""
    active = [root for root in roots if State.ACTIVE in root.states] or roots
    items = [each for root in active for each in _items_in(root)]
    if editor.box:  # it may be wider or narrower than its cell
        edited = [each for each in items if each.box and each.box.centre in editor.box]
        edited = edited or [each for each in items if editor.box.centre in each.box]
    else:  # Swing does not tell where a tree's editor is
        selected = [each for each in items if each.role == "treeitem" and State.SELECTED in each.states]
        edited = selected if len(selected) == 1 and State.FOCUSED in editor.states else []
    if not edited:
        return list(roots)
    return [_added(root, edited[0], replace(editor, box=editor.box or edited[0].box)) for root in roots]


async def _field_around(peer: Peer, path: str) -> str:
    for level in range(_MOST_NESTED):
        number, parent = await peer.ask(method(path, "Accessible.GetRole"), get(path, "Accessible.Parent"))
        if ROLES.get(number) in _EDITORS:
            return path
        if not parent or (level == 0 and ROLES.get(number) != "button"):
            break
        path = parent[1]
    return ""


def _items_in(node: AccessibleNode) -> list[AccessibleNode]:
    if node.states & {State.SHEET, State.OFFSCREEN}:
        return []
    return [*([node] if node.role in ITEMS else []), *(each for child in node.children for each in _items_in(child))]


def _added(node: AccessibleNode, cell: AccessibleNode, editor: AccessibleNode) -> AccessibleNode:
    if node is cell:
        return replace(node, children=(*node.children, replace(editor, states=editor.states | {State.EDITOR})))
    return replace(node, children=tuple(_added(each, cell, editor) for each in node.children))
