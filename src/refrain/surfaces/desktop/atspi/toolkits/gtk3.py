"""Describes GTK 2 and GTK 3, which speak AT-SPI through ATK."""

from __future__ import annotations

from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit

# An application that animates or blinks never seems to be at rest.
STILL = "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"


class Gtk3(Toolkit):
    reports_focus_after_menu = False  # it reports no focus at all until that really moves
    runs_dialogs_inside_calls = True
    dialog_files = ("recently-used.xbel",)  # the list of recent files, which is kept among the data
    first_settings: tuple[tuple[str, str], ...] = (("gtk-3.0/settings.ini", STILL),)

    @staticmethod
    def matches(name: str, version: str) -> bool:
        return name in ("gtk", "gail") and version.startswith(("2.", "3."))
