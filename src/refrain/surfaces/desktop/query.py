"""Looks at the application. Nothing here changes it."""

from __future__ import annotations

import io
import time
from collections.abc import Collection, Iterable
from dataclasses import replace

from refrain.errors import Code, RefrainError
from refrain.flow.model import Target
from refrain.lexicon.text import squeeze
from refrain.surfaces.desktop import elements, matching
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import element_of, is_listed, key_in, text_of
from refrain.surfaces.desktop.node import MASK, MENU_ITEMS, TABLES, Box, Node
from refrain.surfaces.desktop.outline import Outliner, saying
from refrain.surfaces.desktop.tree import Place, Survey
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
from refrain.targeting.element import CONTROLS, Element, ElementCapture
from refrain.targeting.exact import key_cells
from refrain.vault import Vault

_MOST_REMEMBERED = 20_000
_SEARCHING = 10.0  # seconds for the rows that are out of view


class Sight:
    def __init__(self, app: App, vault: Vault) -> None:
        self._app, self._vault = app, vault
        self._given: dict[str, tuple[Node, Element]] = {}  # by handle
        self._passwords: dict[str, str] = {}  # by key: what was put into each such field
        self._turned: dict[str, bool] = {}  # by key: whether a search has more of that list to go through
        self._before = app.latest

    async def look_up(self, selector: Selector, verb: str) -> Found:
        survey = await self._app.survey()
        return self._found(survey, matching.addressed(survey, selector, verb))

    async def recall(self, handle: str) -> tuple[Element, Element] | None:
        survey = await self._app.survey()
        place = survey.by_key.get(key_in(handle))
        return (self._given[handle][1], self._element(survey, place)) if place and handle in self._given else None

    async def gather(self, target: Target) -> Found:
        survey = await self._app.survey()
        return self._found(survey, matching.targeted(survey, target))

    async def gather_like(self, target: Target, roles: Collection[str]) -> Found:
        survey = await self._app.survey()
        found = self._found(survey, (each for each in survey.places if is_listed(each) and each.node.role in roles))
        in_row = tuple(each for each in found.elements if not target.row or key_cells(target.row, each))
        return Found(in_row, len(in_row))

    async def gather_openers(self, target: Target) -> Found:
        """None: trying controls in search of a target is safe only where their writes can be blocked."""
        return Found()

    async def gather_overlays(self) -> Found:
        survey = await self._app.survey()
        buttons = (each for each in survey.places if each.node.role == "button" and not survey.is_behind(each))
        return self._found(survey, (each for each in buttons if elements.is_dialog(survey, each.top)))

    async def boxes(self, handles: Collection[str]) -> dict[str, tuple[float, ...]]:
        survey = await self._app.recent()
        places = {handle: survey.by_key.get(key_in(handle)) for handle in handles}
        return {handle: box for handle, place in places.items() if place and (box := survey.in_frame(place))}

    async def element_at(self, x: float, y: float, verb: str) -> Element | None:
        survey = await self._app.recent()
        hit = survey.place_at((survey.frame.x + round(x), survey.frame.y + round(y)))
        place = next((each for each in (hit, *hit.above()) if is_listed(each)), None) if hit else None
        # What is drawn on a bare panel is not that panel.
        is_meant = place and (
            place.node.role in CONTROLS - {"listbox"} or not place.children or place.node.role == "cell"
        )
        return self._element(survey, place) if place and place.parent and is_meant else None

    async def capture(self, element: Element, *, reading: bool) -> ElementCapture:
        survey = self._app.latest  # the one that the element was just found in
        if not (place := survey.by_key.get(key_in(element.handle))):
            raise NotActionable("it went away as it was about to be used")
        return elements.sighting_of(survey, place, self._app.url, reading=reading)

    async def scroll_on(self, text: str) -> bool:
        for place in (await self._app.survey()).places:
            key = place.node.key
            if "partial" in place.node.states and self._turned.get(key, True):
                async with self._app.bounded():
                    self._turned[key] = await self._app.access.turn(place.node, restart=key not in self._turned)
                if self._turned[key]:
                    return True
        return False

    async def end_search(self) -> None:
        self._turned.clear()

    async def state(self, element: Element) -> ControlState | None:
        survey, key = await self._app.recent(), key_in(element.handle)
        place = survey.by_key.get(key)
        if place is None and element.role in MENU_ITEMS and element.handle in self._given and not self._app.exited:
            async with self._app.bounded():  # its menu has closed
                node = await self._app.access.read(self._given[element.handle][0])
            return elements.state_of(Place(node)) if node else None
        if place is None:
            return None
        state = elements.state_of(place)
        if "password" in place.node.states:
            state = replace(state, value=self._password_in(place.node))
        now = self._element(survey, place)
        return replace(state, recycled=elements.row_texts(now) != elements.row_texts(element))

    async def text(self, element: Element | None = None) -> str | None:
        survey = await self._app.recent()
        if element is None:
            return "\n".join(text_of(top) for top in survey.tops if survey.is_in_scope(top))
        place = survey.by_key.get(key_in(element.handle))
        return text_of(place) if place else None

    async def table(self, element: Element, limit: int) -> Table:
        place = await self._place(element)
        holder = next((each for each in (*place.walk(), *place.above()) if each.node.role in TABLES), place)
        if holder.node.role not in TABLES | {"listbox"}:
            raise NotActionable("it is not a table or a list", final=True)
        columns = elements.columns_of(holder)
        rows = {} if "partial" in holder.node.states else _rows(holder)
        turns = 0
        while "partial" in holder.node.states and len(rows) <= limit:
            async with self._app.bounded():
                if not await self._app.access.turn(holder.node, restart=not turns):
                    break
            if not (turned := (await self._app.survey()).by_key.get(holder.node.key)):
                raise NotActionable("it went away as it was read")
            rows, turns = rows | _rows(turned), turns + 1
        self._app.access.rewind()
        if len(rows) > limit:
            raise NotActionable(f"it has more than {limit:,} rows", final=True)
        numbers = sorted({*columns, *(number for row in rows.values() for number in row)})
        names = tuple(columns.get(number) or f"column {at}" for at, number in enumerate(numbers, 1))
        return Table(names, tuple(tuple(rows[at].get(number, "") for number in numbers) for at in sorted(rows)))

    async def outline(
        self,
        *,
        budget: int,
        element: Element | None = None,
        interactive: bool = False,
        changed: bool = False,
        text: str = "",
    ) -> Outline:
        survey = await self._app.survey()
        outliner = Outliner(survey, lambda place: self._element(survey, place).handle, budget, interactive)
        if element:
            if not (place := survey.by_key.get(key_in(element.handle))):
                raise RefrainError(Code.STALE_REF, f"{element} has gone.", "Take a new snapshot.")
            outline = outliner.parts([place])
            return replace(outline, lines=(*outline.lines, *await self._folded(place)))
        if changed:
            new = [each for each in survey.places if each.node.key not in self._before.by_key]
            return outliner.parts(new, skeleton=True)
        if not text:
            return outliner.whole()
        outline = outliner.parts(saying(survey.places, text))
        return replace(outline, lines=(*outline.lines, *await self._further_rows(survey, text)))

    async def screenshot(self, *, whole: bool = False) -> bytes:
        """Of the front window, whatever `whole` says: its pixels are the coordinates that gestures take."""
        survey = await self._app.survey()
        if not (survey.front and (window := survey.front.window)):
            raise RefrainError(Code.NOT_ACTIONABLE, f"{self._app.program.name} shows no window.", "Open it again.")
        async with self._app.bounded():
            if not survey.popups and any(each.box & window.box for each in survey.stack[: survey.stack.index(window)]):
                await self._app.screen.activate(window)
                await self._app.screen.drain(window)
                survey = await self._app.survey()
            frame = survey.frame
            shown = await self._app.screen.picture(frame)
        picture = shown.copy()
        picture.paste("black", (0, 0, frame.width, frame.height))
        for each in reversed(survey.stack):  # nothing of another application gets into it
            if part := each.box & frame:
                corners = _corners(part, frame)
                picture.paste(shown.crop(corners) if each in survey.own else "black", corners)
        for place in survey.by_key.values():
            if (part := place.seen & frame) and place.parent and self._shows_a_secret(place.node):
                picture.paste("black", _corners(part, frame))
        file = io.BytesIO()
        picture.save(file, "PNG", compress_level=3)
        return file.getvalue()

    def _shows_a_secret(self, node: Node) -> bool:
        return self._vault.holds(node.name) or self._vault.holds(node.value)

    def _password_in(self, node: Node) -> str:
        """Toolkits tell only a password's length, if that. So that is what reading back can check."""
        entered = self._passwords.get(node.key, "")
        if "unreadable" in node.states:
            return entered
        return entered[: len(node.value)].rjust(len(node.value), MASK)

    async def _further_rows(self, survey: Survey, text: str) -> list[OutlineLine]:
        """Those of long lists that hold the text and are not in the survey. They have no refs, and go by their text."""
        lines: list[OutlineLine] = []
        give_up = time.monotonic() + _SEARCHING
        try:
            for holder in (each for each in survey.places if "partial" in each.node.states):
                known, restart = set(_rows(holder)), True
                while turned := await self._turn(holder, restart=restart):
                    rows, restart = _rows(turned), False
                    for item in elements.items_of(turned):
                        if item.node.index not in known and saying(item.walk(), text):
                            cells = rows[item.node.index].values()
                            lines.append(
                                OutlineLine(0, "row", tuple(OutlinePart(text=e, cell=n) for n, e in enumerate(cells)))
                            )
                    known |= rows.keys()
                    if time.monotonic() > give_up:
                        note = f"Only {len(known):,} rows of a long list were searched; `get table` reads all."
                        return [*lines, OutlineLine(0, "message", (OutlinePart("status", text=note),))]
        finally:
            self._app.access.rewind()
        return lines

    async def _turn(self, holder: Place, *, restart: bool) -> Place | None:
        """The list with its next rows, if it has more."""
        async with self._app.bounded():
            if not await self._app.access.turn(holder.node, restart=restart):
                return None
        return (await self._app.survey()).by_key.get(holder.node.key)

    async def _folded(self, place: Place) -> list[OutlineLine]:
        """What a shut menu or combo box offers. These have no refs: `menu` and `select` take them by name."""
        is_shut = not any(each.floats for each in place.walk() if each is not place)
        if not (is_shut and (place.node.role == "combobox" or place.node.role in MENU_ITEMS)):
            return []
        async with self._app.bounded():
            items = await self._app.access.folded(place.node)
        role = "option" if place.node.role == "combobox" else ""
        marks = {"checked", "disabled", "opens"}
        parts = (
            OutlinePart(role or e.role, elements.name_of(Place(e)), states=tuple(sorted(e.states & marks)))
            for e in items
        )
        return [OutlineLine(1, "control", (part,)) for part in parts if part.name]

    async def _place(self, element: Element) -> Place:
        """Its node, as long as that is still the same thing in the same process."""
        survey = await self._app.survey()
        if not (place := survey.by_key.get(key_in(element.handle))):
            raise NotActionable("it went away")
        if (now := self._element(survey, place)).handle != element.handle:
            raise NotActionable(f"it has become {now}")
        return place

    def _found(self, survey: Survey, places: Iterable[Place]) -> Found:
        found = tuple(self._element(survey, place) for place in places)
        return Found(found, sum("hidden" not in each.traits for each in found))

    def _element(self, survey: Survey, place: Place) -> Element:
        element = element_of(survey, place, self._app.url)
        self._given.setdefault(element.handle, (replace(place.node, children=()), element))
        if len(self._given) > _MOST_REMEMBERED:
            del self._given[next(iter(self._given))]
        return element


def _rows(holder: Place) -> dict[int, dict[int, str]]:
    def cells(item: Place) -> dict[int, str]:
        if item.node.role != "row":
            return {0: elements.name_of(item)}
        return {cell.node.index: _cell_text(cell) for cell in item.children}

    return {item.node.index: cells(item) for item in elements.items_of(holder)}


def _cell_text(cell: Place) -> str:
    checked = elements.state_of(cell).checked
    return squeeze(text_of(cell)) or ("" if checked is None else str(checked).lower())


def _corners(box: Box, frame: Box) -> tuple[int, int, int, int]:
    return box.x - frame.x, box.y - frame.y, box.right - frame.x, box.bottom - frame.y
