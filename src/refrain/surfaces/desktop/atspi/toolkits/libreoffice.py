"""Describes LibreOffice, which draws its main windows with a toolkit of its own inside those of GTK 3."""

from __future__ import annotations

from dataclasses import replace

from refrain.surfaces.desktop.atspi.toolkits.gtk3 import Gtk3
from refrain.surfaces.desktop.node import AccessibleNode, Rect, State

_ENABLED, _SENSITIVE = 1 << 8, 1 << 24  # of AtspiStateType
_SHOWING, _OF_A_DOCUMENT = 1 << 25, 1 << 18 | 1 << 21  # the latter are MULTISELECTABLE and RESIZABLE
_PARAGRAPHS = ("text", "heading")
_ROUNDING = 2  # pixels by which the two toolkits may differ on one size
# Every start is LibreOffice's first. Its tip of the day would come up a moment later, and take the keyboard.
_SETTINGS = """<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="FirstRun"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>999.9</value></prop></item>
</oor:items>"""


class LibreOffice(Gtk3):
    PROGRAM = "soffice"
    loses_scrolled_viewport = False  # what comes first in its own scroll panes may really be hidden
    first_settings = (("libreoffice/4/user/registrymodifications.xcu", _SETTINGS),)
    # It leaves copies of its documents there. Another program's temporary folder might get the job's result.
    untidy_commands = ("soffice", "libreoffice", "localc", "lowriter", "loimpress", "lodraw", "lobase")

    def state_bits(self, bits: int) -> int:
        """Its documents and their cells are enabled, but never say that they are sensitive."""
        bits = super().state_bits(bits)
        # Writer lists only what is in view. A part that was first read while it was not never learns that it shows.
        bits |= _SHOWING if bits & _OF_A_DOCUMENT == _OF_A_DOCUMENT else 0
        return bits | _SENSITIVE if bits & _ENABLED else bits

    def reads_hidden_child(self, parent_role: str, index: int, count: int) -> bool:
        """The second of three may be a hidden combo box that names the others; see `_as_combo_box`."""
        return (index, count) == (1, 3)

    def keeps_hidden(self, role: str) -> bool:
        return role == "combobox"

    def corrected(self, node: AccessibleNode) -> AccessibleNode | None:
        if node.role == "menubar" and not node.box:
            return None  # its own bar stays in the tree, with no height, while GTK's is the one that shows
        node = _as_document(node) if node.role == "document" else _with_named_box(_as_combo_box(node))
        return super().corrected(_with_child_in_place(node))


def _as_combo_box(node: AccessibleNode) -> AccessibleNode:
    """Its combo box is a field or none, GTK's own combo box, which is hidden but has the label, and a bare button."""
    hidden = next((each for each in node.children if each.role == "combobox" and State.HIDDEN in each.states), None)
    if hidden is None:
        return node
    shown = tuple(each for each in node.children if each is not hidden)
    if not shown or shown[-1].role != "button":
        return replace(node, children=shown)
    *field, button = shown
    states = (
        button.states & {State.DISABLED, State.FOCUSED} | {State.TABULAR} | (set() if field else {State.UNREADABLE})
    )
    name = hidden.name or hidden.value or "".join(each.name for each in field)
    return replace(
        button,
        role="combobox",
        name=name,
        hint=hidden.hint,
        states=states,
        box=node.box,
        index=node.index,
        children=tuple(field),
    )


def _with_named_box(node: AccessibleNode) -> AccessibleNode:
    """On a tool bar, the name of a combo box is on a panel some levels around it."""

    def named(inner: AccessibleNode, name: str) -> AccessibleNode:
        if inner.role == "combobox":
            return replace(inner, name=inner.name or name)
        return replace(inner, children=(named(inner.children[0], name),)) if len(inner.children) == 1 else inner

    if (node.role, node.name) == (
        "toolbar",
        "Formula Tool Bar",
    ):  # only a tooltip, which is not reported, names this one
        return replace(node, children=tuple(named(each, "Name Box") for each in node.children))
    return named(node, node.name) if node.role == "group" and node.name else node


def _as_document(node: AccessibleNode) -> AccessibleNode:
    """Writer's paragraphs are its children, and only those in view are there. A slide's are inside its shapes."""
    if any(State.SHEET in each.states for each in node.children):
        return node
    is_paged = any(each.role in (*_PARAGRAPHS, "table") for each in node.children)
    node = _with_paragraphs(node)
    # It is named after its file, which may be another one in each run.
    return replace(node, name="", states=node.states | {State.PAGED}) if is_paged else node


def _with_paragraphs(node: AccessibleNode) -> AccessibleNode:
    """Marks the paragraphs. A table's cell and a slide's shape have other names, so their text becomes their value."""
    if node.box.area == 1:  # nor does such a part learn its place, so it must not be clicked
        node = replace(node, box=Rect())
    if node.role in _PARAGRAPHS:
        return replace(node, states=node.states | {State.PARAGRAPH})
    node = replace(node, children=tuple(map(_with_paragraphs, node.children)))
    is_a_shape = node.role == "group" and State.EDITABLE in node.states and any(e.role == "text" for e in node.children)
    if not (is_a_shape or node.role in ("cell", "columnheader")):
        return node
    text = "\n".join(each.name for each in node.walk() if State.PARAGRAPH in each.states)
    return replace(node, value=text, states=node.states | {State.SHAPE if is_a_shape else State.ADDRESSED})


def _with_child_in_place(node: AccessibleNode) -> AccessibleNode:
    """Moves a child that fills its parent onto that parent.

    Its own controls report their place as if there were no menu bar, and GTK's controls among them do not.
    """
    if len(node.children) != 1 or node.role not in ("group", "generic") or not node.box:
        return node
    outer, inner = node.box, node.children[0].box
    fills = max(abs(outer.width - inner.width), abs(outer.height - inner.height)) <= _ROUNDING
    if not fills or outer.x != inner.x or abs(outer.y - inner.y) <= _ROUNDING:
        return node
    return replace(node, children=(_moved_down(node.children[0], outer.y - inner.y),))


def _moved_down(node: AccessibleNode, pixels: int) -> AccessibleNode:
    box = replace(node.box, y=node.box.y + pixels) if node.box else node.box
    return replace(node, box=box, children=tuple(_moved_down(child, pixels) for child in node.children))
