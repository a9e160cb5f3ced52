"""Puts a tree on the screen, for a toolkit that measures from the corner of each window and knows no more."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from refrain.surfaces.desktop.node import AccessibleNode, Rect, State, Window

_MARGIN = 160  # pixels by which a window with its shadow may be larger than what it holds


def relative_root_of(window: Window, roots: Sequence[AccessibleNode]) -> AccessibleNode | None:
    """Finds the window's tree among those that have no position, by its title or else by its size."""

    def misfit(root: AccessibleNode) -> int:
        return max(abs(window.box.width - root.box.width), abs(window.box.height - root.box.height))

    alike = [root for root in roots if State.RELATIVE in root.states and (root.role == "menu") == window.popup]
    titled = [root for root in alike if root.name == window.title]
    fitting = titled or [root for root in alike if misfit(root) <= (_MARGIN // 8 if window.popup else _MARGIN)]
    return min(fitting, key=lambda root: (misfit(root), State.ACTIVE not in root.states), default=None)


def placed(root: AccessibleNode, window: Window) -> AccessibleNode:
    """Centres the tree in its window, whose border or shadow goes all round."""
    if State.RELATIVE not in root.states:
        return root
    if window.transient and root.role == "window":  # nor does such a toolkit say of every dialog that it is one
        root = replace(root, role="dialog")
    (x, y), (from_x, from_y) = window.box.centre, root.box.centre
    return _moved(root, x - from_x, y - from_y)


def _moved(node: AccessibleNode, across: int, down: int) -> AccessibleNode:
    box = node.box and Rect(node.box.x + across, node.box.y + down, node.box.width, node.box.height)
    return replace(node, box=box, children=tuple(_moved(each, across, down) for each in node.children))
