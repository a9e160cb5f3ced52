"""Finds, reads and pictures the application's widgets. Nothing here changes its data."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from refrain.errors import Code, RefrainError
from refrain.flow.model import Target
from refrain.lexicon.text import same_label
from refrain.surfaces.choices import Choices, ListUse
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.desktop import elements, matching
from refrain.surfaces.desktop.access_keys import reached_by
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.documents import document_table, document_text
from refrain.surfaces.desktop.elements import element_of, is_listed, key_in, text_of
from refrain.surfaces.desktop.long_lists import ListQuery, LongLists, parts_of
from refrain.surfaces.desktop.node import MASK, MENU_ITEMS, TABLES, AccessibleNode, State
from refrain.surfaces.desktop.outline import Outliner, containing_text
from refrain.surfaces.desktop.row_keys import check_one_row
from refrain.surfaces.desktop.screenshot import front_window_png
from refrain.surfaces.desktop.sheet.lookup import SheetLookup, capture_in_sheet, refuse_range
from refrain.surfaces.desktop.tables import read_table, rows_of
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.parts import Part, Whole
from refrain.surfaces.protocol import (
    Found,
    NotActionable,
    Outline,
    OutlineLine,
    OutlinePart,
    Selector,
)
from refrain.surfaces.table import Table
from refrain.targeting.element import CONTROLS, FIELDS, Element, ElementCapture
from refrain.targeting.exact import key_cells
from refrain.vault import Vault

_MAX_HANDLES = 20_000
_SEARCH_TIMEOUT = 10.0  # seconds for the rows that are out of view


class DesktopQuery:
    """The part of the Surface protocol that only reads."""

    def __init__(self, app: App, vault: Vault) -> None:
        self._app, self._vault = app, vault
        self._issued: dict[str, tuple[AccessibleNode, Element]] = {}  # by handle
        self._passwords: dict[str, str] = {}  # by key: what was put into each such field
        self._has_more_rows: dict[str, bool] = {}  # by key: whether a search has more of that list to go through
        self._long_lists = LongLists(app)
        self._before = app.latest
        self._sheets = SheetLookup(app, self._element)

    async def look_up(self, selector: Selector, verb: str) -> Found:
        tree = await self._app.read_tree()
        if selector.access_key:
            reached = await reached_by(self._app, tree, selector.access_key)
            return Found(count=1) if reached is None else self._found(tree, reached)
        if matching.names_a_column(tree, selector):
            found = await self.look_up(replace(selector, role="", name="", label=selector.name), verb)
            return replace(found, elements=tuple(replace(each, alias=selector.name) for each in found.elements))
        if name := matching.name_behind_tooltip(tree, selector):
            namesakes = (await self.look_up(replace(selector, name=name), verb)).elements
            meant = [replace(each, alias=selector.name) for each in namesakes if same_label(selector.name, each.hint)]
            return Found(tuple(meant), len(meant))
        is_by_words = (selector.row or selector.name or selector.text) and verb != "snapshot"

        def candidates(tree: Tree) -> list[Widget]:
            widgets = matching.by_selector(tree, selector, verb)
            return widgets if selector.nth or selector.row else in_active_dialog(tree, widgets) or widgets

        query = ListQuery(selector, candidates, matching.ranker(selector))
        found = await self._find(tree, query, selector.nth or 0, is_by_words=bool(is_by_words))
        wanted = Target(selector.role, selector.name or selector.text, row=selector.row, nth=str(selector.nth or ""))
        check_one_row(replace(wanted, name=selector.name), found.elements)
        return await self._with_cells(found, wanted)

    async def recall(self, handle: str) -> tuple[Element, Element] | None:
        tree = await self._app.read_tree()
        widget = tree.by_key.get(key_in(handle))
        return (self._issued[handle][1], self._element(tree, widget)) if widget and handle in self._issued else None

    async def gather(self, target: Target) -> Found:
        tree = await self._app.read_tree()
        query = ListQuery(target, lambda each: matching.by_target(each, target), matching.ranker(target))
        found = await self._find(tree, query, int(target.nth or 0), is_by_words=bool(target.row or target.name))
        check_one_row(target, found.elements)
        return await self._with_cells(found, target)

    async def gather_like(self, target: Target, roles: Collection[str]) -> Found:
        tree = await self._app.read_tree()
        found = self._found(tree, (each for each in tree.widgets if is_listed(each) and each.node.role in roles))
        in_row = tuple(each for each in found.elements if not target.row or key_cells(target.row, each))
        return Found(in_row, len(in_row))

    async def gather_openers(self, target: Target) -> Found:
        """Offers none: trying controls in search of a target is safe only where their writes can be blocked."""
        return Found()

    async def gather_overlays(self) -> Found:
        tree = await self._app.read_tree()
        buttons = (each for each in tree.widgets if each.node.role == "button" and not tree.is_behind(each))
        return self._found(tree, (each for each in buttons if elements.is_dialog(tree, each.top)))

    async def boxes(self, handles: Collection[str]) -> dict[str, tuple[float, ...]]:
        tree = await self._app.recent()
        widgets = {handle: tree.by_key.get(key_in(handle)) for handle in handles}
        return {handle: box for handle, widget in widgets.items() if widget and (box := tree.in_frame(widget))}

    async def element_at(self, x: float, y: float, verb: str) -> Element | None:
        tree = await self._app.recent()
        hit = tree.widget_at((tree.frame.x + round(x), tree.frame.y + round(y)))
        widget = next((each for each in (hit, *hit.ancestors()) if is_listed(each)), None) if hit else None
        # A point on a bare panel means what is drawn there, and not the panel.
        is_meant = widget and (
            widget.node.role in CONTROLS - {"listbox"} or not widget.children or widget.node.role == "cell"
        )
        return self._element(tree, widget) if widget and widget.parent and is_meant else None

    async def capture(self, element: Element, *, reading: bool) -> ElementCapture:
        tree = self._app.latest  # the one that the element was just found in
        if not (widget := tree.by_key.get(key_in(element.handle))):
            raise NotActionable("it went away as it was about to be used")
        if widget.sheet:
            return capture_in_sheet(element)
        return elements.capture_of(tree, widget, self._app.url, reading=reading)

    async def parts(self, element: Element, whole: Whole, day: int = 1) -> tuple[Part, ...]:
        """Only a cell has a part: the field in which it is edited. Other controls take their values whole."""
        tree = await self._app.read_tree()
        cell = tree.by_key.get(key_in(element.handle)) if whole in ("cell", "closed cell") else None
        fields = [each for each in cell.walk() if each.node.role in FIELDS and is_listed(each)] if cell else []
        if cell and not fields:  # GTK shows only the list of a cell's combo box
            fields = [each for each in tree.widgets if each.node.role == "menu" and each.node.box & cell.node.box]
        return (Part("editor", self._element(tree, fields[0])),) if len(fields) == 1 else ()

    async def arrangement(self, dragged: Element, onto: Element) -> str:
        return ""  # an application may show a drop anywhere, or nowhere

    async def scroll_on(self, text: str) -> bool:
        for widget in (await self._app.read_tree()).widgets:
            key = widget.node.key
            if State.PARTIAL in widget.node.states and self._has_more_rows.get(key, True):
                async with self._app.time_limit():
                    self._has_more_rows[key] = await self._app.access.load_rows(
                        widget.node, restart=key not in self._has_more_rows
                    )
                if self._has_more_rows[key]:
                    return True
        return False

    async def choices(self, element: Element, label: str) -> Choices | None:
        """An application's lists are native ones, which `deliver` sets."""
        return None

    async def use_list(self, element: Element, use: ListUse) -> bool:
        return False

    async def leave_field(self, *, unless_it_suggests: bool = False) -> bool:
        return False

    async def end_search(self) -> None:
        self._has_more_rows.clear()

    async def state(self, element: Element) -> ControlState | None:
        tree, key = await self._app.recent(), key_in(element.handle)
        widget = tree.by_key.get(key)
        if widget is None and element.role in MENU_ITEMS and element.handle in self._issued and not self._app.exited:
            async with self._app.time_limit():  # its menu has closed
                node = await self._app.access.read(self._issued[element.handle][0])
            return elements.state_of(Widget(node)) if node else None
        if widget is None or widget.node.states & {State.SHEET, State.COMPUTED}:
            return None  # what these show changes with other cells
        if _hides_its_value(widget):
            return None
        state = elements.state_of(widget)
        if State.PASSWORD in widget.node.states:
            state = replace(state, value=self._password_in(widget.node))
        now = self._element(tree, widget)
        row = elements.row_texts(now)
        return replace(state, recycled=row != elements.row_texts(element), identity=f"{now.name} {row}")

    async def states(self, elements: Sequence[Element]) -> list[ControlState | None]:
        return [await self.state(each) for each in elements]

    async def text(self, element: Element | None = None) -> str | None:
        tree = await self._app.recent()
        if element is None:
            return "\n".join(text_of(top) for top in tree.tops if tree.is_in_scope(top))
        widget = tree.by_key.get(key_in(element.handle))
        if not widget:
            return None
        refuse_range(widget, element)
        if _hides_its_value(widget):
            raise NotActionable("its application does not tell its value", final=True)
        return await document_text(self._app, widget) if State.PAGED in widget.node.states else text_of(widget)

    async def table(self, element: Element, limit: int, timeout: float, *, links: bool) -> Table:
        widget = await self.widget_of(element)
        holder = next((each for each in (*widget.walk(), *widget.ancestors()) if each.node.role in TABLES), widget)
        if holder.node.role not in TABLES | {"listbox"}:
            raise NotActionable("it is not a table or a list", final=True)
        if holder.sheet:
            return await self._sheets.table(holder.sheet, element.name, limit)
        if any(State.PAGED in each.node.states for each in holder.ancestors()):
            return await document_table(self._app, holder)
        return await read_table(self._app, holder, limit)

    async def outline(
        self,
        *,
        budget: int,
        element: Element | None = None,
        interactive: bool = False,
        changed: bool = False,
        text: str = "",
    ) -> Outline:
        tree = await self._app.read_tree()
        outliner = Outliner(tree, lambda widget: self._element(tree, widget).handle, budget, interactive)
        if element:
            if not (widget := tree.by_key.get(key_in(element.handle))):
                raise RefrainError(Code.STALE_REF, f"{element} has gone.", "Take a new snapshot.")
            outline = outliner.parts([widget])
            return replace(outline, lines=(*outline.lines, *await self._folded(widget)))
        if changed:
            new = [each for each in tree.widgets if each.node.key not in self._before.by_key]
            return outliner.parts(new, skeleton=True)
        if not text:
            return outliner.whole()
        outline = outliner.parts(containing_text(tree.widgets, text))
        return replace(outline, lines=(*outline.lines, *await self._further_rows(tree, text)))

    async def screenshot(self, *, whole: bool = False) -> bytes:
        """Takes the front window, whatever `whole` says, since gestures take their coordinates from this picture."""
        return await front_window_png(self._app, self._vault)

    def note_entered(self, field: Widget, text: str) -> None:
        """Remembers what goes into a password field, which no toolkit lets anyone read back."""
        if State.PASSWORD in field.node.states:
            self._passwords[field.node.key] = text

    def _password_in(self, node: AccessibleNode) -> str:
        """Returns the entered password, fitted to the field's length. Toolkits report no more than that length."""
        entered = self._passwords.get(node.key, "")
        if State.UNREADABLE in node.states:
            return entered
        return entered[: len(node.value)].rjust(len(node.value), MASK)

    async def _further_rows(self, tree: Tree, text: str) -> list[OutlineLine]:
        """Searches the rows of long lists that are not in the tree.

        Their lines have no refs; a step names their text.
        """
        lines: list[OutlineLine] = []
        give_up = time.monotonic() + _SEARCH_TIMEOUT
        try:
            for holder in (each for each in tree.widgets if State.PARTIAL in each.node.states):
                known = set(rows_of(holder))
                async for part in parts_of(self._app, holder):
                    if not (turned := part.by_key.get(holder.node.key)):
                        break
                    rows = rows_of(turned)
                    for item in elements.items_of(turned):
                        if item.node.index not in known and containing_text(item.walk(), text):
                            cells = rows[item.node.index].values()
                            lines.append(
                                OutlineLine(0, "row", tuple(OutlinePart(text=e, cell=n) for n, e in enumerate(cells)))
                            )
                    known |= rows.keys()
                    if time.monotonic() > give_up:
                        note = f"Only {len(known):,} rows of a long list were searched; `get table` reads all."
                        return [*lines, OutlineLine(0, "message", (OutlinePart("status", text=note),))]
        finally:
            self._app.access.reset_rows()
        return lines

    async def _folded(self, widget: Widget) -> list[OutlineLine]:
        """Lists the items of a closed menu or combo box. They have no refs; `menu` and `select` take them by name."""
        is_shut = not any(each.in_popup for each in widget.walk() if each is not widget)
        if not (is_shut and (widget.node.role == "combobox" or widget.node.role in MENU_ITEMS)):
            return []
        async with self._app.time_limit():
            items = await self._app.access.folded(widget.node)
        role = "option" if widget.node.role == "combobox" else ""
        marks = {"checked", "disabled", "opens"}
        parts = (
            OutlinePart(role or e.role, elements.name_of(Widget(e)), states=tuple(sorted(e.states & marks)))
            for e in items
        )
        return [OutlineLine(1, "control", (part,)) for part in parts if part.name]

    async def widget_of(self, element: Element) -> Widget:
        """Returns an element's widget from a new tree.

        Raises if it is gone, or has come to stand for something else.
        """
        tree = await self._app.read_tree()
        if not (widget := tree.by_key.get(key_in(element.handle))):
            raise NotActionable("it went away")
        if (now := self._element(tree, widget)).handle != element.handle:
            raise NotActionable(f"it has become {now}")
        return widget

    async def _find(self, tree: Tree, query: ListQuery, nth: int, *, is_by_words: bool) -> Found:
        """What is named by words is looked for in all the rows of a long list."""
        if not is_by_words:
            return self._found(tree, query.candidates(tree))
        if nth:
            tree, in_order = await self._long_lists.search_in_order(tree, query, nth)
            every = tuple(self._element(tree, each) if isinstance(each, Widget) else each for each in in_order)
            return Found(every, sum("hidden" not in each.traits for each in every))
        tree, rivals = await self._long_lists.search(tree, query)
        found = self._found(tree, query.candidates(tree))
        return Found((*found.elements, *rivals), found.count + len(rivals))

    async def _with_cells(self, found: Found, target: Target) -> Found:
        cells = await self._sheets.find(self._app.latest, target)
        return Found((*found.elements, *cells), found.count + len(cells))

    def _found(self, tree: Tree, widgets: Iterable[Widget]) -> Found:
        found = tuple(self._element(tree, widget) for widget in widgets)
        return Found(found, sum("hidden" not in each.traits for each in found))

    def _element(self, tree: Tree, widget: Widget) -> Element:
        element = element_of(tree, widget, self._app.url)
        self._issued.setdefault(element.handle, (replace(widget.node, children=()), element))
        if len(self._issued) > _MAX_HANDLES:
            del self._issued[next(iter(self._issued))]
        return element


def _hides_its_value(widget: Widget) -> bool:
    return widget.node.role == "combobox" and State.UNREADABLE in widget.node.states


def in_active_dialog(tree: Tree, widgets: Sequence[Widget]) -> list[Widget]:
    """Keeps those in the dialog that has the keyboard. A person means them, even if the dialog is not modal."""
    front = tree.front
    is_active = front and front.window and front.window.active and elements.is_dialog(tree, front)
    return [each for each in widgets if each.top is front] if is_active and not tree.menu_is_open else []
