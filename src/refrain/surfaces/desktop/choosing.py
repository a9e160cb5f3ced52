"""Picks by name: an item of a menu, and an option of a combo box, a list or a row of tabs."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial

from refrain.errors import Code
from refrain.lexicon.text import same_label, tidy
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import items_of, label_of_item, state_of
from refrain.surfaces.desktop.input import Hands
from refrain.surfaces.desktop.node import CHOOSERS, MENU_ITEMS, TABLES
from refrain.surfaces.desktop.tree import Place, Survey
from refrain.surfaces.protocol import ControlState, NotActionable, Receipt

_OPENING = 1.5  # seconds for a menu to show
_MOST_LEVELS = 8


class Chooser:
    def __init__(self, app: App, hands: Hands) -> None:
        self._app, self._access, self._hands = app, app.access, hands

    async def menu(self, written: str) -> None:
        path = [part.strip() for part in written.split(">")]
        if not all(path):
            raise NotActionable('write the way to the item like "File > Save"', final=True, code=Code.INVALID_INPUT)
        survey = self._app.latest
        first = _one(_first_items(survey, path[0]), path[0], "the menu bar")
        if not survey.menu_is_open and await self._without_opening(first, path[1:]):
            return
        # Applications fill menus and enable their items only as they open.
        async with self._shut_on_failure():
            item = first
            for name in path[1:]:
                if "opens" not in item.node.states:
                    raise NotActionable(f'"{label_of_item(item)}" is no menu', final=True, code=Code.NOT_FOUND)
                item = _one(await self._open(item), name, f'the menu "{label_of_item(item)}"')
            await self._hands.click(await self._hands.point_on(item))

    async def select(self, holder: Place, labels: Sequence[str]) -> Receipt:
        node = holder.node
        if node.role not in CHOOSERS | TABLES | {"tablist"}:
            raise NotActionable("it offers no options; use `click`", final=True)
        if len(labels) > 1 and "multiple" not in node.states:
            raise NotActionable("it takes one option only", final=True, code=Code.INVALID_INPUT)
        if node.role == "combobox":
            return await self._from_drop_down(holder, labels[0])
        items = [await self._listed(holder, label) for label in labels]
        wanted = ControlState(
            chosen=tuple(label_of_item(each) for each in sorted(items, key=lambda each: each.node.index))
        )
        if state_of(holder).chosen == wanted.chosen:
            return Receipt(wanted, needless=True)
        items[-1] = await self._hands.reveal(items[-1]) if node.role != "tablist" else items[-1]
        # A list may act only on a click, and merely highlight what is selected otherwise.
        if node.role == "tablist" or len(items) > 1:
            await self._hands.commit()
            self._hands.sent = await self._access.choose(node, [each.node for each in items])
        if not self._hands.sent:
            if len(items) > 1:
                raise NotActionable("its toolkit offers no way to choose several", final=True)
            await self._hands.click(await self._hands.point_on(items[0]))
        return Receipt(wanted)

    async def _listed(self, holder: Place, label: str) -> Place:
        turns = 0
        while "partial" in holder.node.states and not _named(items_of(holder), label):
            if not await self._access.turn(holder.node, restart=not turns):
                break
            holder, turns = await self._hands.again(holder), turns + 1
        return _one(items_of(holder), label, "it")

    async def _from_drop_down(self, holder: Place, label: str) -> Receipt:
        if same_label(label, state_of(holder).value):
            return Receipt(state_of(holder), needless=True)
        folded = [Place(node) for node in await self._access.folded(holder.node)]
        if folded and not self._app.latest.menu_is_open:
            item = _one(folded, label, "it")
            await self._hands.commit()
            if await self._access.choose(holder.node, [item.node]):
                return Receipt(ControlState(chosen=(label_of_item(item),)))
            self._hands.sent = False
        async with self._shut_on_failure():
            item = _one(await self._open(holder), label, "it")
            await self._hands.click(await self._hands.point_on(item))
        return Receipt(ControlState(chosen=(label_of_item(item),)))

    async def _without_opening(self, item: Place, path: Sequence[str]) -> bool:
        for name in path:
            found = _named([Place(node) for node in await self._access.folded(item.node)], name)
            if len(found) != 1 or "disabled" in found[0].node.states:
                return False
            item = found[0]
        if "opens" in item.node.states:
            return False
        await self._hands.commit()
        self._hands.sent = await self._access.perform(item.node, "press")
        return self._hands.sent

    async def _open(self, opener: Place) -> list[Place]:
        before = {key for key, place in self._app.latest.by_key.items() if place.floats}

        def inside(survey: Survey) -> list[Place]:
            now = survey.by_key.get(opener.node.key)
            held = [each for each in items_of(now) if each.within(MENU_ITEMS | {"combobox"}) is now] if now else []
            new = [each for each in survey.places if each.floats and each.node.key not in before]
            return (held if survey.popups else []) or [
                each for each in new if each.node.role in {*MENU_ITEMS, "option"}
            ]

        if items := inside(self._app.latest):
            return items
        await self._hands.click(await self._hands.point_on(opener), commits=False)
        if not await self._until(lambda survey: bool(inside(survey))):
            raise NotActionable(f'"{label_of_item(opener) or opener.node.role}" did not open')
        await asyncio.sleep(0.05)  # it is placed after it is shown
        return inside(await self._app.survey())

    @asynccontextmanager
    async def _shut_on_failure(self) -> AsyncIterator[None]:
        was_open = self._app.latest.menu_is_open
        try:
            yield
        except NotActionable:
            for _ in range(0 if was_open else _MOST_LEVELS):
                survey = await self._app.survey()
                if not survey.menu_is_open:
                    break
                await self._app.screen.press(await self._hands.keyboard_to(None), "Escape")
                await self._until(partial(_has_fewer_popups, survey))
            raise

    async def _until(self, holds: Callable[[Survey], bool]) -> bool:
        give_up = time.monotonic() + _OPENING
        while not (held := holds(await self._app.survey())) and time.monotonic() < give_up:
            await asyncio.sleep(0.02)
        return held


def _has_fewer_popups(before: Survey, now: Survey) -> bool:
    return len(now.popups) < len(before.popups)


def _first_items(survey: Survey, name: str) -> list[Place]:
    """Those of an open context menu if it has that name, or else those of the bar and the buttons that open menus."""
    items = [each for each in survey.places if each.node.role in MENU_ITEMS and not each.within(MENU_ITEMS)]
    if _named(floating := [each for each in items if each.floats], name):
        return floating
    buttons = [each for each in survey.places if each.node.role == "button" and "opens" in each.node.states]
    in_reach = [each for each in items if not each.floats] or buttons
    if in_reach and all(map(survey.is_behind, in_reach)):
        raise NotActionable("a dialog is open in front of the menu bar", covered=True)
    return [each for each in in_reach if not survey.is_behind(each)]


def _named(items: Sequence[Place], name: str) -> list[Place]:
    fitting = [each for each in items if same_label(name, label_of_item(each))]
    return [each for each in fitting if label_of_item(each) == name] or fitting


def _one(items: Sequence[Place], name: str, holder: str) -> Place:
    found = _named(items, name)
    if len(found) > 1:
        raise NotActionable(f'{holder} has {len(found)} items called "{name}"', final=True, code=Code.AMBIGUOUS_TARGET)
    if not found:
        offered = [tidy(label) for each in items if (label := label_of_item(each))]
        has = f"; it has {', '.join(offered[:25])}{' and more' * (len(offered) > 25)}" if offered else ""
        raise NotActionable(f'{holder} has no "{name}"{has}', code=Code.NOT_FOUND)
    if "disabled" in found[0].node.states:
        raise NotActionable(f'"{name}" is disabled')
    return found[0]
