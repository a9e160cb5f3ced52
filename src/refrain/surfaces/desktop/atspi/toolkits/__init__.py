"""Holds how each toolkit departs from AT-SPI, in one module for each, so that the shared code names none."""

from __future__ import annotations

from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit
from refrain.surfaces.desktop.atspi.toolkits.chromium import Chromium
from refrain.surfaces.desktop.atspi.toolkits.gtk3 import Gtk3
from refrain.surfaces.desktop.atspi.toolkits.gtk4 import Gtk4
from refrain.surfaces.desktop.atspi.toolkits.libreoffice import LibreOffice
from refrain.surfaces.desktop.atspi.toolkits.qt import Qt
from refrain.surfaces.desktop.atspi.toolkits.swing import Swing

_KNOWN: tuple[type[Toolkit], ...] = (Chromium, Gtk3, Gtk4, Qt, Swing)
_ALL: tuple[type[Toolkit], ...] = (*_KNOWN, LibreOffice)
# What is needed before an application runs, and so before its toolkit is known.
DIALOG_FILES = tuple(name for each in _KNOWN for name in each.dialog_files)
FIRST_SETTINGS = dict(file for each in _ALL for file in each.first_settings)
UNTIDY_COMMANDS = tuple(name for each in _ALL for name in each.untidy_commands)


def toolkit_for(name: str, version: str, program: str = "") -> Toolkit:
    """Picks the toolkit by what an application reports as its ToolkitName, Version and Name."""
    if program == LibreOffice.PROGRAM and LibreOffice.matches(name.casefold(), version):
        return LibreOffice()  # it reports only the toolkit that frames its own
    return next((each for each in _KNOWN if each.matches(name.casefold(), version)), Toolkit)()
