"""Turns UI Automation's control types and properties into AccessibleNodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from refrain.surfaces.desktop.node import MENU_ITEMS, AccessibleNode, Rect, State, tooltip_text
from refrain.surfaces.desktop.uia.automation import CachedElement, key_of, walk
from refrain.surfaces.desktop.uia.grids import with_rows

_DATA_ITEM, _DOCUMENT, _SPLIT_BUTTON, _WINDOW, _HEADER, _TITLE_BAR = 50029, 50030, 50031, 50032, 50034, 50037
_ROLES = {
    50000: "button",
    50002: "checkbox",
    50003: "combobox",
    50004: "textbox",
    50005: "link",
    50006: "img",
    50007: "option",
    50008: "listbox",
    50009: "menu",
    50010: "menubar",
    50011: "menuitem",
    50012: "progressbar",
    50013: "radio",
    50014: "scrollbar",
    50015: "slider",
    50016: "spinbutton",
    50017: "status",
    50018: "tablist",
    50019: "tab",
    50020: "text",
    50021: "toolbar",
    50022: "tooltip",
    50023: "treegrid",
    50024: "treeitem",
    50026: "group",
    50028: "table",
    _DATA_ITEM: "cell",
    _DOCUMENT: "document",
    _SPLIT_BUTTON: "button",
    _WINDOW: "window",
    50035: "columnheader",
    50036: "table",
    50038: "separator",
    50040: "toolbar",
}
_COLLAPSED, _LEAF = 0, 3  # of ExpandCollapseState
_INDETERMINATE = 2  # of ToggleState
_SELECTED, _CHECKED, _DEFAULT, _BUSY = 0x2, 0x10, 0x100, 0x800  # of the legacy state
_DIALOG_CLASS = "#32770"
_LONG_VALUE = 1000  # characters; Microsoft names no limit
_TALLEST_LINE = 48  # pixels; UI Automation does not say whether a field takes several lines


def needs_text(cached: CachedElement) -> bool:
    """Says whether an element's text has to be read through the Text pattern, which cannot be cached.

    The value of a classic field with a long text is only a part of it
    (https://github.com/yinkaisheng/Python-UIAutomation-for-Windows/issues/327).
    """
    properties = cached.properties
    has_whole_value = "ValueValue" in properties and len(properties["ValueValue"]) < _LONG_VALUE
    has_text = properties.get("IsTextPatternAvailable") and not (has_whole_value or properties.get("IsPassword"))
    return bool(has_text) and _role(cached) == "textbox"


class NodeBuilder:
    def __init__(
        self, texts: Mapping[str, str], windows: frozenset[int] = frozenset(), *, folded: bool = False
    ) -> None:
        """`windows` are the handles of top-level windows. Each is left out where it is also its owner's child."""
        self._texts, self._windows, self._folded = texts, windows, folded

    def top(self, cached: CachedElement, *, active: bool) -> AccessibleNode:
        node, properties = self.node(cached), cached.properties
        asks = (
            properties.get("IsDialog")
            or properties.get("WindowIsModal")
            or properties.get("ClassName") == _DIALOG_CLASS
        )
        role = node.role if node.role in ("menu", "tooltip", "listbox") else "window"
        if asks:
            is_message = all(each.role in _OF_A_MESSAGE for each in list(node.walk())[1:])
            role = "alertdialog" if is_message else "dialog"
        return replace(node, role=role, states=node.states | ({State.ACTIVE} if active else set()))

    def node(self, cached: CachedElement, index: int = 0, *, scrolled: bool = False) -> AccessibleNode:
        properties, role = cached.properties, _role(cached)
        states, box = _states(properties, role), Rect(*map(round, properties.get("BoundingRectangle", ())))
        if properties.get("IsOffscreen"):
            states.add(State.OFFSCREEN if scrolled and not self._folded else State.HIDDEN)
        if role == "textbox" and (properties.get("ControlType") == _DOCUMENT or box.height > _TALLEST_LINE):
            states.add(State.MULTILINE)
        scrolled = scrolled or State.SCROLLS in states or role == "table"  # a WinForms grid has no Scroll pattern
        children = [
            self.node(child, number, scrolled=scrolled)
            for number, child in enumerate(cached.children)
            if role not in ("textbox", "scrollbar", "slider") and self._counts(child, scrolled)
        ]
        node = AccessibleNode(
            key_of(cached),
            "group" if role == "window" else role,
            properties.get("Name", ""),
            self._value(cached, role),
            frozenset(states),
            box,
            index,
            properties.get("AutomationId", ""),
            tooltip_text(properties.get("HelpText", "")),
            tuple(children),
        )
        return with_rows(cached, node) if role == "table" else node

    def _counts(self, cached: CachedElement, scrolled: bool) -> bool:
        properties = cached.properties
        if properties.get("ControlType") == _TITLE_BAR or properties.get("NativeWindowHandle") in self._windows:
            return False
        return self._folded or scrolled or not properties.get("IsOffscreen")

    def _value(self, cached: CachedElement, role: str) -> str:
        properties = cached.properties
        if properties.get("IsPassword"):
            return ""
        if role in ("slider", "spinbutton", "progressbar") and "RangeValueValue" in properties:
            return f"{properties['RangeValueValue']:.12g}"
        if role == "combobox" and "ValueValue" not in properties:
            chosen = (each for each in walk(cached) if each.properties.get("SelectionItemIsSelected"))
            return next((str(each.properties.get("Name", "")) for each in chosen), "")
        text = str(self._texts.get(key_of(cached), properties.get("ValueValue", "")))
        return text.replace("\r\n", "\n").replace("\r", "\n") if role != "link" else ""


_OF_A_MESSAGE = ("text", "img", "button", "generic", "group", "link", "separator")


def _role(cached: CachedElement) -> str:
    properties = cached.properties
    role = _ROLES.get(properties.get("ControlType", 0), "generic")
    if role == "document" and ("ValueValue" in properties or properties.get("IsTextPatternAvailable")):
        has_parts = any(_role(child) != "scrollbar" for child in cached.children)
        return role if has_parts else "textbox"  # a web page is a document, and so is Notepad's text
    if role == "menuitem" and (
        "ToggleToggleState" in properties or properties.get("LegacyIAccessibleState", 0) & _CHECKED
    ):
        return "menuitemcheckbox"
    if role == "listbox" and any(child.properties.get("ControlType") == _HEADER for child in cached.children):
        return "table"  # a list view in its details mode
    return role


def _states(properties: Mapping[str, Any], role: str) -> set[State]:
    legacy, folding = (
        properties.get("LegacyIAccessibleState", 0),
        properties.get("ExpandCollapseExpandCollapseState", _LEAF),
    )
    selected = properties.get("SelectionItemIsSelected", legacy & _SELECTED)
    states = {
        State.DISABLED: not properties.get("IsEnabled", True),
        State.FOCUSED: properties.get("HasKeyboardFocus"),
        State.EDITABLE: role in ("textbox", "spinbutton") and not properties.get("ValueIsReadOnly"),
        State.PASSWORD: properties.get("IsPassword"),
        State.UNREADABLE: properties.get("IsPassword"),
        State.CHECKABLE: "ToggleToggleState" in properties or role in ("radio", "checkbox", "menuitemcheckbox"),
        State.CHECKED: properties.get("ToggleToggleState") == 1 or (role == "radio" and selected) or legacy & _CHECKED,
        State.MIXED: properties.get("ToggleToggleState") == _INDETERMINATE,
        State.SELECTED: selected and role != "radio",
        State.MULTIPLE: properties.get("SelectionCanSelectMultiple"),
        State.EXPANDABLE: folding != _LEAF and role not in MENU_ITEMS | {"combobox"},
        State.EXPANDED: folding not in (_LEAF, _COLLAPSED),
        State.OPENS: folding != _LEAF and role in MENU_ITEMS,
        State.DEFAULT: legacy & _DEFAULT and role == "button",
        State.MODAL: properties.get("WindowIsModal"),
        State.BUSY: legacy & _BUSY,
        State.SCROLLS: properties.get("IsScrollPatternAvailable"),
    }
    return {state for state, holds in states.items() if holds}
