"""Describes GTK 2 and GTK 3, which speak AT-SPI through ATK."""

from __future__ import annotations

from dataclasses import replace

from refrain.surfaces.desktop.atspi.calls import Application, get, method, numbered
from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit
from refrain.surfaces.desktop.node import AccessibleNode, State

# An application that animates or blinks never seems to be at rest.
STILL = "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"


class Gtk3(Toolkit):
    reports_focus_after_menu = False  # it reports no focus at all until that really moves
    runs_dialogs_inside_calls = True
    loses_scrolled_viewport = True
    dialog_files = ("recently-used.xbel",)  # the list of recent files, which is kept among the data
    first_settings: tuple[tuple[str, str], ...] = (("gtk-3.0/settings.ini", STILL),)

    @staticmethod
    def matches(name: str, version: str) -> bool:
        return name in ("gtk", "gail") and version.startswith(("2.", "3."))

    async def if_drawn(
        self, app: Application, node: AccessibleNode, *, parent_role: str, in_list: bool, has_children: bool
    ) -> AccessibleNode | None:
        if node.role == "combobox" and node.box:
            return replace(node, name=await _chosen_label(app, node) or node.name)
        if node.role != "img" or node.name or parent_role != "generic":
            return node
        # An item of an icon view is an image with no name. Unlike a plain image, it has a text.
        text = await app.one(method(node.address, "Text.GetText", "ii", 0, self.end_of_text))
        return replace(node, role="option", name=text) if text else node

    def is_real_name(self, name: str) -> bool:
        return name not in ("", "Menu")  # GTK gives this name to every menu button that shows only an icon

    def corrected(self, node: AccessibleNode) -> AccessibleNode | None:
        if self.loses_scrolled_viewport and _is_cut_off(node):
            return replace(node, states=node.states | {State.CUT_OFF})
        is_an_icon_view = node.role == "generic" and any(each.role == "option" for each in node.children)
        return replace(node, role="listbox") if is_an_icon_view else node


def _is_cut_off(pane: AccessibleNode) -> bool:
    """Says whether a scroll pane holds a form that is taller than it. Controls out of view have no place to go by."""
    viewports = (each for each in pane.children if each.role == "generic") if State.SCROLLS in pane.states else ()
    return any(form.box.height > pane.box.height > 0 for each in viewports for form in each.children)


async def _chosen_label(app: Application, box: AccessibleNode) -> str:
    """A combo box gives the first text of its model's row, which may be an id. Its chosen item gives what is drawn.

    For a choice in a submenu, that item is only the one that leads there.
    """
    for _, path in numbered([await app.one(method(box.address, "Selection.GetSelectedChild", "i", 0))]):
        name, count = await app.ask(get(path, "Accessible.Name"), get(path, "Accessible.ChildCount"))
        return "" if count else name or ""
    return ""
