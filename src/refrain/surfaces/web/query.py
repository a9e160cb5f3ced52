"""Looks at the current tab, across its frames. Nothing here changes a page, but for scrolling."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.flow.model import Target
from refrain.surfaces.protocol import (
    ControlState,
    Found,
    NotActionable,
    Outline,
    OutlineLine,
    OutlinePart,
    Selector,
    Table,
)
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.pointer import Node
from refrain.surfaces.web.tab import Asking, Gone
from refrain.surfaces.web.tabs import Tabs
from refrain.targeting.element import Element, ElementCapture
from refrain.vault import Vault

_MOST = 100  # candidates described for one frame
_MOST_LIKE = 600


class Sight:
    def __init__(self, tabs: Tabs, vault: Vault) -> None:
        self._tabs, self._vault = tabs, vault
        self._searched: set[Frame] = set()

    def node(self, handle: str) -> Node:
        key, _, own = handle.partition("/")
        if frame := next((frame for frame in self._tabs.main.family() if frame.key == key), None):
            return Node(frame, own)
        raise Gone

    async def look_up(self, selector: Selector, verb: str) -> Found:
        answers = await self._each(
            "lookUp",
            serde.dump(selector),
            verb,
            max(_MOST, selector.nth if selector.nth > 0 else 5000 * (selector.nth < 0)),
        )
        whole = [(frame, answer) for frame, answer in answers if not answer["partial"] and answer["count"]]
        return _found(whole or answers)

    async def recall(self, handle: str) -> tuple[Element, Element] | None:
        with suppress(Gone):
            node = self.node(handle)
            if answer := await node.call("recall"):
                return element_of(node.frame, answer["then"]), element_of(node.frame, answer["now"])
        return None

    async def gather(self, target: Target) -> Found:
        return _found(await self._each("gather", *_gathering(target)))

    def foresee(self, target: Target | None) -> None:
        """What is likely to be gathered once this step is over. It is looked for in the step's last round trip."""
        with suppress(RefrainError):  # the step itself tells of a crash
            self._tabs.main.foreseen = [("gather", _gathering(target))] if target else []

    async def gather_like(self, target: Target, roles: Collection[str]) -> Found:
        return _found(await self._each("gatherLike", serde.dump(target), sorted(roles), _MOST_LIKE))

    async def gather_openers(self, target: Target) -> Found:
        return _found(await self._each("gatherOpeners", serde.dump(target)))

    async def element_at(self, x: float, y: float, verb: str) -> Element | None:
        frame = self._tabs.main
        with suppress(Gone, Asking):
            while answer := await frame.enter_and_call("pointedAt", (x, y, verb)):
                if not (inner := frame.children.get(answer["facts"]["handle"])):
                    return element_of(frame, answer["facts"])
                frame, x, y = inner, answer["x"], answer["y"]
        return None

    async def gather_overlays(self) -> Found:
        return _found(await self._each("gatherOverlays"))

    async def capture(self, element: Element, *, reading: bool) -> ElementCapture:
        name = "" if reading and element.name == element.text else element.name
        query = {"role": element.role, "name": name, "near": "" if name or element.role else element.near}
        like = {"handle": element.handle.partition("/")[2], "near": element.near, "cells": serde.dump(element.cells)}
        rivals: list[Element] = []
        labels: list[str] = []
        detailed, position, count = None, 0, 0
        for frame, answer in await self._each("rivals", query, like):
            rivals += [element_of(frame, each) for each in answer["rivals"]]
            if answer["element"]:
                detailed, position = (
                    element_of(frame, answer["element"]),
                    answer["position"] and count + answer["position"],
                )
            count += answer["count"]
            labels += answer["labels"]
        if detailed is None:
            raise NotActionable("it went away as it was about to be used")
        if not position:
            detailed = replace(detailed, traits=(*detailed.traits, "unlisted"))
        return ElementCapture(replace(detailed, handle=element.handle), tuple(rivals), position, count, tuple(labels))

    async def scroll_on(self, text: str) -> bool:
        for frame in self._tabs.main.family():
            with suppress(Gone):
                if frame not in self._searched and await frame.call("scrollOn", text):
                    return True
            self._searched.add(frame)
        return False

    async def end_search(self) -> None:
        self._searched.clear()
        await self._each("endSearch")

    async def state(self, element: Element) -> ControlState | None:
        with suppress(Gone, Asking):
            if state := await self.node(element.handle).call("stateOf"):
                return serde.load(ControlState, state)
        return None

    async def text(self, element: Element | None = None) -> str | None:
        if element is None:
            return (
                "\n".join(answers) if (answers := [text for _, text in await self._each("shownText", None)]) else None
            )
        with suppress(Gone):
            text: str | None = await self.node(element.handle).call("shownText")
            return text
        return None

    async def table(self, element: Element, limit: int) -> Table:
        try:
            answer = await self.node(element.handle).call("readTable", limit)
        except Gone:
            raise NotActionable("its page went away") from None
        if "problem" in answer:
            raise NotActionable(answer["problem"])
        return serde.load(Table, answer)

    async def outline(
        self,
        *,
        budget: int,
        element: Element | None = None,
        interactive: bool = False,
        changed: bool = False,
        text: str = "",
    ) -> Outline:
        options = {"budget": budget, "interactive": interactive, "changed": changed, "text": text}
        for _ in range(20):  # a page may be between two documents
            with suppress(Gone):
                node = self.node(element.handle) if element else None
                if node:
                    return await _outline(node.frame, options, node.handle)
                return await _outline(self._tabs.main, options)
            await self._tabs.pause()
        raise RefrainError(Code.TIMEOUT, "The page keeps going away.", "Wait for it with `browser wait`.")

    async def box_of(self, element: Element) -> tuple[float, ...]:
        with suppress(Gone, Asking, NotActionable):
            node = self.node(element.handle)
            point = await node.point("hover")
            left, top, width, height = await node.call("boxAbout")
            return point["x"] + left, point["y"] + top, width, height
        return ()

    async def boxes(self, handles: Collection[str]) -> dict[str, tuple[float, ...]]:
        found: dict[str, tuple[float, ...]] = {}
        corners = {self._tabs.main: (0.0, 0.0)}
        for frame in self._tabs.main.family():
            own = [handle.partition("/")[2] for handle in handles if handle.startswith(f"{frame.key}/")]
            with suppress(Gone, Asking, KeyError):
                left, top = corners[frame]
                asked = [*own, *frame.children]
                for handle, box in zip(asked, await frame.call("boxesOf", asked), strict=True):
                    if box and handle in frame.children:
                        corners[frame.children[handle]] = left + box[0], top + box[1]
                    elif box:
                        found[f"{frame.key}/{handle}"] = left + box[0], top + box[1], *box[2:]
        return found

    async def screenshot(self, *, whole: bool = False) -> bytes:
        tab = self._tabs.current
        try:
            async with self._secrets_veiled():
                return await tab.race(tab.page.screenshot(full_page=whole, timeout=0, caret="initial", scale="css"))
        except (Gone, Asking):
            raise RefrainError(Code.NOT_ACTIONABLE, "The page could not be pictured.", "Try again.") from None

    @asynccontextmanager
    async def _secrets_veiled(self) -> AsyncIterator[None]:
        """A frame is told only of those secrets that it already shows."""
        if not self._vault.secrets:
            yield
            return
        for frame, text in await self._each("allText"):
            await frame.call("veil", self._vault.spellings_in(text))
        try:
            yield
        finally:
            await self._each("unveil")

    async def _each(self, name: str, *args: Any) -> list[tuple[Frame, Any]]:
        with suppress(Gone, Asking):
            return await self._tabs.main.each(name, *args)
        return []


def _gathering(target: Target) -> tuple[Any, ...]:
    nth = int(target.nth or 0)
    return serde.dump(target), _MOST + abs(nth), nth < 0


def _found(answers: list[tuple[Frame, Any]]) -> Found:
    elements = tuple(element_of(frame, each) for frame, answer in answers for each in answer["elements"])
    return Found(elements, sum(answer["count"] for _, answer in answers))


def element_of(frame: Frame, facts: dict[str, Any]) -> Element:
    """An element in a frame also stands wherever that frame does."""
    facts["handle"] = f"{frame.key}/{facts.get('handle', '')}"
    for setting in (each.setting for each in frame.line() if each.parent):
        facts["sections"] = [*facts["sections"], *setting["sections"]]
        facts["page"] = facts["page"] | {"headings": [*facts["page"].get("headings", ()), *setting["headings"]]}
        if setting["overlay"]:
            facts["overlay"] = f"{setting['overlay']} {facts.get('overlay') or facts.get('frame_text', '')}"
    return serde.load(Element, facts)


async def _outline(frame: Frame, options: dict[str, Any], handle: str = "") -> Outline:
    answer = await frame.enter_and_call("outline", (options | {"handle": handle},))
    lines, cut = [], answer["cut"]
    placed = {line["frame"]: line for line in answer["lines"] if "frame" in line}
    # What changed or matches inside a frame is not seen from outside it, so those frames are asked too.
    if options["changed"] or options["text"]:
        answer["lines"] += [{"depth": -1, "frame": owner} for owner in frame.children if owner not in placed]
    for line in answer["lines"]:
        if "parts" in line:
            parts = (serde.load(OutlinePart, part) for part in line["parts"])
            parts_here = tuple(
                replace(part, handle=f"{frame.key}/{part.handle}") if part.handle else part for part in parts
            )
            lines.append(OutlineLine(line["depth"], line["kind"], parts_here))
        if child := frame.children.get(line.get("frame", "")):
            with suppress(Gone, TimeoutError):
                inner = await asyncio.wait_for(_outline(child, options), 3)
                lines += [replace(each, depth=each.depth + line["depth"] + 1) for each in inner.lines]
                cut = cut or inner.cut
    return Outline(tuple(lines), cut)
