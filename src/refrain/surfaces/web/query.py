"""Finds and reads elements in all frames of the current tab. Nothing here changes a page, except by scrolling."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.flow.model import Target
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.parts import Part, Whole
from refrain.surfaces.protocol import (
    Found,
    NotActionable,
    Outline,
    OutlineLine,
    OutlinePart,
    Selector,
)
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.tab import DialogOpened, PageGone
from refrain.surfaces.web.tabs import Tabs
from refrain.targeting.element import Element, ElementCapture
from refrain.vault import Vault

_MAX_CANDIDATES = 100  # candidates described for one frame
_MAX_SIMILAR = 600  # the same, for healing
_MAX_FROM_END = 5000  # the same, where a selector counts from the end


class WebQuery:
    def __init__(self, tabs: Tabs, vault: Vault) -> None:
        self._tabs, self._vault = tabs, vault
        self._searched: set[Frame] = set()
        self._texts: dict[str, str] = {}  # each frame's last text by its id, since a big page's is slow to send again

    async def look_up(self, selector: Selector, verb: str) -> Found:
        limit = _MAX_FROM_END if selector.nth < 0 else max(_MAX_CANDIDATES, selector.nth)
        answers = await self._each("lookUp", serde.dump(selector), verb, limit)
        whole = [(frame, answer) for frame, answer in answers if not answer["partial"] and answer["count"]]
        return _found(whole or answers)

    async def recall(self, handle: str) -> tuple[Element, Element] | None:
        with suppress(PageGone):
            node = self._tabs.node(handle)
            if answer := await node.call("recall"):
                return element_of(node.frame, answer["then"]), element_of(node.frame, answer["now"])
        return None

    async def gather(self, target: Target) -> Found:
        return _found(await self._each("gather", *_gather_arguments(target)))

    def prefetch(self, target: Target | None) -> None:
        """Has the next step's target looked for in this step's last round trip."""
        with suppress(RefrainError):  # the step itself reports a crash
            self._tabs.top_frame.prefetches = [("gather", _gather_arguments(target))] if target else []

    async def gather_like(self, target: Target, roles: Collection[str]) -> Found:
        return _found(await self._each("gatherLike", serde.dump(target), sorted(roles), _MAX_SIMILAR))

    async def gather_openers(self, target: Target) -> Found:
        return _found(await self._each("gatherOpeners", serde.dump(target)))

    async def element_at(self, x: float, y: float, verb: str) -> Element | None:
        frame = self._tabs.top_frame
        with suppress(PageGone, DialogOpened):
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
        likes: dict[str, Any] = {}
        for frame, answer in await self._each("rivals", query, like):
            rivals += [element_of(frame, each) for each in answer["rivals"]]
            if answer["element"]:
                detailed, likes = element_of(frame, answer["element"]), likes_of(frame, answer)
                position = count + answer["position"] if answer["position"] > 0 else answer["position"]
            count += answer["count"]
            labels += answer["labels"]
        if detailed is None:
            raise NotActionable("it went away as it was about to be used")
        if not position:
            detailed = replace(detailed, traits=(*detailed.traits, "unlisted"))
        detailed = replace(detailed, handle=element.handle)
        return ElementCapture(detailed, tuple(rivals), position, count, tuple(labels), **likes)

    async def scroll_on(self, text: str) -> bool:
        for frame in self._tabs.top_frame.subtree():
            with suppress(PageGone):
                if frame not in self._searched and await frame.call("scrollOn", text):
                    return True
            self._searched.add(frame)
        return False

    async def end_search(self) -> None:
        self._searched.clear()
        await self._each("endSearch")

    async def state(self, element: Element) -> ControlState | None:
        with suppress(PageGone, DialogOpened):
            if state := await self._tabs.node(element.handle).call("stateOf"):
                return serde.load(ControlState, state)
        return None

    async def states(self, elements: Sequence[Element]) -> list[ControlState | None]:
        """Takes one round trip for each frame."""
        handles: dict[Frame, dict[str, str]] = {}
        for element in elements:
            with suppress(PageGone):
                node = self._tabs.node(element.handle)
                handles.setdefault(node.frame, {})[element.handle] = node.handle
        found: dict[str, ControlState] = {}
        for frame, own in handles.items():
            frame.last_reading = ("statesOf", (list(own.values()),))
            with suppress(PageGone, DialogOpened):
                states = zip(own, await frame.call("statesOf", list(own.values())), strict=True)
                found |= {handle: serde.load(ControlState, state) for handle, state in states if state}
        return [found.get(element.handle) for element in elements]

    async def parts(self, element: Element, whole: Whole, day: int = 1) -> tuple[Part, ...]:
        with suppress(PageGone, DialogOpened):
            node = self._tabs.node(element.handle)
            found = await node.call("partsOf", whole, day)
            return tuple(Part(each["kind"], element_of(node.frame, each["element"]), each["says"]) for each in found)
        return ()

    async def arrangement(self, dragged: Element, onto: Element) -> str:
        with suppress(PageGone, DialogOpened):
            node, target = self._tabs.node(dragged.handle), self._tabs.node(onto.handle)
            if node.frame is target.frame:
                return str(await node.call("arrangement", target.handle))
        return ""

    async def text(self, element: Element | None = None) -> str | None:
        if element is None:
            known = self._texts
            answers = await self._each("pageText", list(known))
            self._texts = {each["id"]: each["text"] if "text" in each else known[each["id"]] for _, each in answers}
            return "\n".join(self._texts.values()) if answers else None
        with suppress(PageGone):
            text: str | None = await self._tabs.node(element.handle).call("shownText")
            return text
        return None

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
            with suppress(PageGone):
                node = self._tabs.node(element.handle) if element else None
                if node:
                    return await _outline(node.frame, options, node.handle)
                return await _outline(self._tabs.top_frame, options)
            await self._tabs.pause()
        raise RefrainError(Code.TIMEOUT, "The page keeps going away.", "Wait for it with `browser wait`.")

    async def box_of(self, element: Element) -> tuple[float, ...]:
        with suppress(PageGone, DialogOpened, NotActionable):
            node = self._tabs.node(element.handle)
            point = await node.point("hover")
            left, top, width, height = await node.call("boxAroundHitPoint")
            return point["x"] + left, point["y"] + top, width, height
        return ()

    async def boxes(self, handles: Collection[str]) -> dict[str, tuple[float, ...]]:
        found: dict[str, tuple[float, ...]] = {}
        corners = {self._tabs.top_frame: (0.0, 0.0)}
        for frame in self._tabs.top_frame.subtree():
            own = [handle.partition("/")[2] for handle in handles if handle.startswith(f"{frame.key}/")]
            with suppress(PageGone, DialogOpened, KeyError):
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
            async with self._secrets_masked():
                return await tab.race(tab.page.screenshot(full_page=whole, timeout=0, caret="initial", scale="css"))
        except (PageGone, DialogOpened):
            raise RefrainError(Code.NOT_ACTIONABLE, "The page could not be pictured.", "Try again.") from None

    @asynccontextmanager
    async def _secrets_masked(self) -> AsyncIterator[None]:
        """Hides secrets meanwhile. A frame is sent only those that it already shows."""
        for frame, text in await self._each("allText"):
            await frame.call("maskSecrets", self._vault.spellings_in(text))
        try:
            yield
        finally:
            await self._each("unmaskSecrets")

    async def _each(self, name: str, *args: Any) -> list[tuple[Frame, Any]]:
        with suppress(PageGone, DialogOpened):
            return await self._tabs.top_frame.each(name, *args)
        return []


def _gather_arguments(target: Target) -> tuple[Any, ...]:
    nth = int(target.nth or 0)
    return serde.dump(target), _MAX_CANDIDATES + abs(nth), nth < 0


def _found(answers: list[tuple[Frame, Any]]) -> Found:
    elements = tuple(element_of(frame, each) for frame, answer in answers for each in answer["elements"])
    return _with_editors(_without_doubles(Found(elements, sum(answer["count"] for _, answer in answers))))


def _without_doubles(found: Found) -> Found:
    """A field of segments may keep its value in an unseen input, which has the same label."""
    segmented = [each for each in found.elements if "segmented" in each.traits and "hidden" not in each.traits]
    groups = {each.name for each in segmented if each.tag != "input"}
    doubles = [each for each in segmented if each.tag == "input" and each.name in groups]
    kept = tuple(each for each in found.elements if each not in doubles)
    return replace(found, elements=kept, count=found.count - len(doubles))


def _with_editors(found: Found) -> Found:
    """Where nothing that fits shows, a hidden textarea stands for the editor that is drawn in its place."""
    backing = [] if found.count else [each for each in found.elements if "backs" in each.traits]
    shown = [replace(each, traits=tuple(trait for trait in each.traits if trait != "hidden")) for each in backing]
    return replace(found, elements=tuple(shown), count=len(shown)) if shown else found


def element_of(frame: Frame, facts: dict[str, Any]) -> Element:
    """Builds an Element from a script's facts, adding the sections, headings and overlay around its frame."""
    facts["handle"] = f"{frame.key}/{facts.get('handle', '')}"
    for placement in (each.placement for each in frame.ancestry() if each.parent):
        facts["sections"] = [*facts["sections"], *placement["sections"]]
        facts["page"] = facts["page"] | {"headings": [*facts["page"].get("headings", ()), *placement["headings"]]}
        if placement["overlay"]:
            facts["overlay"] = f"{placement['overlay']} {facts.get('overlay') or facts.get('frame_text', '')}"
    return serde.load(Element, facts)


def likes_of(frame: Frame, answer: dict[str, Any]) -> dict[str, Any]:
    """Gives the fields of an ElementCapture that `js/likes.js` fills."""
    likes: dict[str, Any] = answer["likes"]
    kinds = ("counterparts", "fellows", "neighbours", "lookalikes")
    elements = {kind: tuple(element_of(frame, each) for each in likes[kind]) for kind in kinds}
    return likes | elements | {"row_selectors": tuple(likes["row_selectors"])}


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
            with suppress(PageGone, TimeoutError):
                inner = await asyncio.wait_for(_outline(child, options), 3)
                lines += [replace(each, depth=each.depth + line["depth"] + 1) for each in inner.lines]
                cut = cut or inner.cut
    return Outline(tuple(lines), cut)
