"""Picks items by name from menus, combo boxes, lists and rows of tabs."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial

from refrain.errors import Code
from refrain.lexicon.text import same_label, tidy
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import items_of, label_of_item, state_of
from refrain.surfaces.desktop.input.devices import Devices, queues_focus
from refrain.surfaces.desktop.node import CHOOSERS, MENU_ITEMS, TABLES, State
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.protocol import NotActionable, Receipt

_OPEN_TIMEOUT = 5.0  # seconds for a menu to show; another click would shut one that is only late
_CLOSE_TIMEOUT = 1.5
_MAX_MENU_DEPTH = 8
_ARROW = 8  # pixels from a combo box's right edge to its arrow
_MAX_NAMED = 25  # items that a refusal lists


class ItemPicker:
    def __init__(self, app: App, devices: Devices) -> None:
        self._app, self._access, self._devices = app, app.access, devices

    async def menu(self, written: str) -> None:
        path = [part.strip() for part in written.split(">")]
        if not all(path):
            raise NotActionable('write the way to the item like "File > Save"', final=True, code=Code.INVALID_INPUT)
        tree = self._app.latest
        first = _one(_first_items(tree, path[0]), path[0], "the menu bar")
        # A field may hand its text over only as it is left, which it is in Swing when a menu really opens.
        is_editing = tree.focus is not None and any(State.EDITABLE in each.node.states for each in tree.focus.walk())
        must_open = tree.menu_is_open or (is_editing and queues_focus(first))
        if not must_open and await self._without_opening(first, path[1:]):
            return
        # Applications fill menus and enable their items only as they open.
        async with self._closing_menus_on_failure():
            item = first
            for name in path[1:]:
                if State.OPENS not in item.node.states:
                    raise NotActionable(f'"{label_of_item(item)}" is no menu', final=True, code=Code.NOT_FOUND)
                item = _one(await self._open(item), name, f'the menu "{label_of_item(item)}"')
            await self._devices.click(await self._devices.point_on(item))

    async def select(self, holder: Widget, labels: Sequence[str]) -> Receipt:
        node = holder.node
        if node.role == "menu" and len(labels) == 1:  # the list of a cell that is being edited
            item = _one(items_of(holder), labels[0], "it")
            await self._devices.click(await self._devices.point_on(item))
            return Receipt(ControlState(chosen=(label_of_item(item),)))
        if node.role not in CHOOSERS | TABLES | {"tablist"}:
            raise NotActionable("it offers no options; use `click`", final=True)
        if len(labels) > 1 and State.MULTIPLE not in node.states:
            raise NotActionable("it takes one option only", final=True, code=Code.INVALID_INPUT)
        if node.role == "combobox":
            return await self._from_drop_down(holder, labels[0])
        items = [await self._listed(holder, label) for label in labels]
        wanted = ControlState(
            chosen=tuple(label_of_item(each) for each in sorted(items, key=lambda each: each.node.index))
        )
        if state_of(holder).chosen == wanted.chosen:
            return Receipt(wanted, needless=True)
        items[-1] = await self._devices.reveal(items[-1]) if node.role != "tablist" else items[-1]
        # A list may act only on a click, and merely highlight what is selected otherwise.
        if node.role == "tablist" or len(items) > 1:
            await self._devices.commit()
            self._devices.sent = await self._access.choose(node, [each.node for each in items])
        if not self._devices.sent:
            if len(items) > 1:
                raise NotActionable("its toolkit offers no way to choose several", final=True)
            await self._devices.click(await self._devices.point_on(items[0]))
        return Receipt(wanted)

    async def _listed(self, holder: Widget, label: str) -> Widget:
        """Finds an item of a list, loading more of its rows if need be."""
        turns = 0
        while State.PARTIAL in holder.node.states and not _named(items_of(holder), label):
            if not await self._access.load_rows(holder.node, restart=not turns):
                break
            holder, turns = await self._devices.refresh(holder), turns + 1
        return _one(items_of(holder), label, "it")

    async def _from_drop_down(self, holder: Widget, label: str) -> Receipt:
        if same_label(label, state_of(holder).value) and not self._is_open(holder):
            return Receipt(state_of(holder), needless=True)
        folded = [Widget(node) for node in await self._access.folded(holder.node)]
        if _named(folded, label) and not self._app.latest.menu_is_open:  # else the open list may have more
            item = _one(folded, label, "it")
            await self._devices.commit()
            if await self._access.choose(holder.node, [item.node]):
                return Receipt(ControlState(chosen=(label_of_item(item),)))
            self._devices.sent = False
        async with self._closing_menus_on_failure():
            options = await self._open(holder)
            # An option may have a description under its title. The box then shows only the title.
            naming = _title_of if not _named(options, label) and _named(options, label, _title_of) else label_of_item
            item = _one(options, label, "it", naming)
            await self._devices.click(await self._devices.point_on(item))
        return Receipt(ControlState(chosen=(naming(item),)))

    async def _without_opening(self, item: Widget, path: Sequence[str]) -> bool:
        """Activates a menu item through accessibility alone. Returns False if the menus have to be opened."""
        for name in path:
            found = _named([Widget(node) for node in await self._access.folded(item.node)], name)
            if len(found) != 1 or State.DISABLED in found[0].node.states:
                return False
            item = found[0]
        if State.OPENS in item.node.states:
            return False
        await self._devices.commit()
        self._devices.sent = await self._access.perform(item.node, "press")
        return self._devices.sent

    async def _open(self, opener: Widget) -> list[Widget]:
        """Opens a menu or a drop-down list, and returns its items."""
        shown = {} if self._is_open(opener) else self._app.latest.by_key
        before = {key for key, widget in shown.items() if widget.in_popup}

        def inside(tree: Tree) -> list[Widget]:
            now = tree.by_key.get(opener.node.key)
            held = [each for each in items_of(now) if each.within(MENU_ITEMS | {"combobox"}) is now] if now else []
            new = [each for each in tree.widgets if each.in_popup and each.node.key not in before]
            return (held if tree.open_menus else []) or [
                each for each in new if each.node.role in {*MENU_ITEMS, "option"}
            ]

        if items := inside(self._app.latest):
            return items
        point = await self._devices.point_on(opener)
        if opener.node.role == "combobox" and any(State.EDITABLE in each.node.states for each in opener.walk()):
            point = (await self._devices.refresh(opener)).visible_box.right - _ARROW, point[1]  # past its field
        popups = len(self._app.latest.popups)
        await self._devices.click(point, commits=False)
        if not await self._until(lambda tree: bool(inside(tree)), _OPEN_TIMEOUT):
            if len(self._app.latest.popups) > popups and not self._app.latest.menu_is_open:
                await self._app.screen.press(await self._devices.activate(None), "Escape")
                reason = "its list opens, but tells none of its options; open it by `click`, and then click the option"
                raise NotActionable(reason, final=True, code=Code.NOT_FOUND)
            raise NotActionable(f'"{label_of_item(opener) or opener.node.role}" did not open')
        await asyncio.sleep(0.05)  # it is placed after it is shown
        return inside(await self._app.read_tree())

    def _is_open(self, box: Widget) -> bool:
        """Says whether the list that is open is this combo box's, though it may be drawn apart from it."""
        return box.node.role == "combobox" and State.EXPANDED in box.node.states and self._app.latest.menu_is_open

    @asynccontextmanager
    async def _closing_menus_on_failure(self) -> AsyncIterator[None]:
        was_open, front = self._app.latest.menu_is_open, self._app.latest.front
        try:
            yield
        except NotActionable as blocked:
            for _ in range(0 if was_open else _MAX_MENU_DEPTH):
                tree = await self._app.read_tree()
                if not tree.menu_is_open:
                    break
                await self._app.screen.press(await self._devices.activate(None), "Escape")
                await self._until(partial(_has_fewer_popups, tree), _CLOSE_TIMEOUT)
            if front and front.node.key not in self._app.latest.by_key:  # another try would only report it as missing
                reason = f"{blocked.reason}; its window then closed along with the list"
                raise NotActionable(reason, final=True, code=blocked.code) from None
            raise

    async def _until(self, holds: Callable[[Tree], bool], seconds: float) -> bool:
        give_up = time.monotonic() + seconds
        while not (held := holds(await self._app.read_tree())) and time.monotonic() < give_up:
            await asyncio.sleep(0.02)
        return held


def _has_fewer_popups(before: Tree, now: Tree) -> bool:
    return now.open_menus < before.open_menus


def _first_items(tree: Tree, name: str) -> list[Widget]:
    """Returns the items that a menu path starts from.

    They are those of an open context menu if one of them has this name, and otherwise those of the menu bar, or the
    buttons that open menus.
    """
    items = [each for each in tree.widgets if each.node.role in MENU_ITEMS and not each.within(MENU_ITEMS)]
    if _named(floating := [each for each in items if each.in_popup], name):
        return floating
    buttons = [each for each in tree.widgets if each.node.role == "button" and State.OPENS in each.node.states]
    in_reach = [each for each in items if not each.in_popup] or buttons
    if in_reach and all(map(tree.is_behind, in_reach)):
        raise NotActionable("a dialog is open in front of the menu bar", covered=True)
    return [each for each in in_reach if not tree.is_behind(each)]


def _title_of(option: Widget) -> str:
    """Returns the first of the texts that are drawn on an option with no name of its own."""
    drawn = (each.name.strip() for each in option.node.walk() if each.role == "text")
    return option.node.name.strip() or next(filter(None, drawn), "") or label_of_item(option)


def _named(items: Sequence[Widget], name: str, naming: Callable[[Widget], str] = label_of_item) -> list[Widget]:
    fitting = [each for each in items if same_label(name, naming(each))]
    return [each for each in fitting if naming(each) == name] or fitting


def _one(items: Sequence[Widget], name: str, holder: str, naming: Callable[[Widget], str] = label_of_item) -> Widget:
    found = _named(items, name, naming)
    if len(found) > 1:
        raise NotActionable(f'{holder} has {len(found)} items called "{name}"', final=True, code=Code.AMBIGUOUS_TARGET)
    if not found:
        offered = [tidy(label) for each in items if (label := label_of_item(each))]
        and_more = " and more" if len(offered) > _MAX_NAMED else ""
        has = f"; it has {', '.join(offered[:_MAX_NAMED])}{and_more}" if offered else ""
        raise NotActionable(f'{holder} has no "{name}"{has}', code=Code.NOT_FOUND)
    if State.DISABLED in found[0].node.states:
        raise NotActionable(f'"{name}" is disabled')
    return found[0]
