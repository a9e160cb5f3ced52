"""Implements `backend.Accessibility` with AT-SPI."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from dbus_fast import Message, Variant

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.desktop.atspi.bus import UNREACHABLE, BusConnection, Peer, no_bus, open_direct
from refrain.surfaces.desktop.atspi.calls import BusCall, get, method, put
from refrain.surfaces.desktop.atspi.documents import AtspiDocuments
from refrain.surfaces.desktop.atspi.editors import CellEditors
from refrain.surfaces.desktop.atspi.reader import ROOT, ROWS, TreeReader, path_of
from refrain.surfaces.desktop.atspi.roles import ROLES
from refrain.surfaces.desktop.atspi.sender import ActionSender
from refrain.surfaces.desktop.atspi.sheets import AtspiSheets
from refrain.surfaces.desktop.atspi.toolkits import toolkit_for
from refrain.surfaces.desktop.backend import NodeAction
from refrain.surfaces.desktop.node import MENU_ITEMS, TABLES, AccessibleNode, State

_REGISTRY = "org.a11y.atspi.Registry"
_DBUS = "org.freedesktop.DBus"
_EVENTS = (
    *("object:state-changed", "object:children-changed", "object:text-changed", "object:property-change"),
    *("object:selection-changed", "window:"),
)
# In order of preference. A field's "activate" is its Enter key, and a cell's opens its row, so neither is a click.
_OPENING = ("expand or contract", "toggleexpand", "showmenu")
_ACTIONS = {"press": ("click", "press", "toggle", "jump", "showmenu"), "open": _OPENING}
_MAX_MENUS = 8
_ANYWHERE = 6  # of AtspiScrollType


class AtspiAccess:
    def __init__(self, bus: BusConnection) -> None:
        self._bus = bus
        self._owns: Callable[[int], bool] = lambda _: False
        self._peers: dict[str, Peer | None] = {}  # None for another application
        self._peers_lock = asyncio.Lock()
        self._first_rows: dict[str, int] = {}
        self._shown: dict[str, dict[str, bool]] = {}  # by peer and path: whether it is known to be a menu
        self._focus = ""  # the key of the node that last had it
        self._focus_unreported = False  # see Toolkit.reports_focus_after_menu
        self._sender, self._editors = ActionSender(), CellEditors()
        self._windows: list[str] = []  # the keys of those that were last read
        self.is_attached = False  # the application will outlive Refrain's connections
        self.sheets, self.documents = AtspiSheets(self._peer), AtspiDocuments(self._peer)
        self.changed_at = 0.0
        bus.on_signal = self._note

    @classmethod
    @asynccontextmanager
    async def connected(cls, address: str) -> AsyncIterator[AtspiAccess]:
        try:
            access = cls(await asyncio.wait_for(BusConnection.open(address), 10))
        except UNREACHABLE:
            raise no_bus() from None
        try:
            await access._subscribe()
            yield access
        finally:
            await access._sender.close()
            for connection in {access._bus, *(peer.connection for peer in access._peers.values() if peer)}:
                await connection.close()

    def limit_to(self, owns: Callable[[int], bool]) -> None:
        """Restricts all calls and events to the processes that `owns` accepts."""
        self._owns = owns

    async def roots(self) -> tuple[AccessibleNode, ...]:
        walks = map(self._windows_of, await self._own_peers())
        roots = [window for windows in await asyncio.gather(*walks) for window in windows]
        self._windows = [root.key for root in roots]
        if focused := [node for root in roots for node in root.walk() if State.FOCUSED in node.states]:
            if focused[-1].role not in MENU_ITEMS:
                self._focus, self._focus_unreported = focused[-1].key, False
        elif self._focus_unreported:
            roots = [_with_focus(root, self._focus) if State.ACTIVE in root.states else root for root in roots]
        return tuple(roots)

    async def read(self, node: AccessibleNode) -> AccessibleNode | None:
        return await TreeReader(self._peer(node), {}).alone(node)

    async def folded(self, node: AccessibleNode) -> tuple[AccessibleNode, ...]:
        if node.role == "combobox" and not self._peer(node).toolkit.lists_shut_options:
            return ()
        inside = await TreeReader(self._peer(node), {}, folded=True).inside(node)
        if len(inside) == 1 and inside[0].role == "menu":
            inside = list(inside[0].children)
        return tuple(each for top in inside for each in top.walk() if each.role in {*MENU_ITEMS, "option"})

    async def load_rows(self, node: AccessibleNode, *, restart: bool) -> bool:
        """Moves the range of rows that is read. AT-SPI can read rows that are out of sight, so nothing scrolls."""
        counter = "Accessible.ChildCount" if node.role == "listbox" else "Table.NRows"
        first = 0 if restart else self._first_rows.get(node.key, 0) + ROWS
        if first >= (await self._peer(node).one(get(path_of(node), counter)) or 0):
            self._first_rows.pop(node.key, None)
            return False
        self._first_rows[node.key] = first
        return True

    def reset_rows(self) -> None:
        self._first_rows.clear()

    async def perform(self, node: AccessibleNode, move: NodeAction) -> bool:
        peer, path = self._peer(node), path_of(node)
        if move == "focus" and node.role in ("cell", "row", "option", "treeitem") and not peer.toolkit.focuses_items:
            return False
        if move == "focus":
            return bool(
                await self._send(peer, method(path, "Component.GrabFocus"))
            )  # the field that loses it may complain
        if move == "reveal":
            scrolled = await peer.one(method(path, "Component.ScrollTo", "u", _ANYWHERE))
            # GTK 3 scrolls to a cell only by putting its cursor there.
            return bool(scrolled) or (node.role in ("cell", "row") and await self.perform(node, "focus"))
        if peer.toolkit.runs_dialogs_inside_calls and (self.is_attached or not peer.address):
            return False  # ActionSender could not keep a connection for as long as the dialog, so the pointer is used
        count = await peer.one(get(path, "Action.NActions")) or 0
        offered = await peer.ask(*(method(path, "Action.GetName", "i", index) for index in range(count)))
        names = [str(name).lower() for name in offered]
        wanted = _ACTIONS[move] + (
            _ACTIONS["press"] if move == "open" and node.role not in ("cell", "treeitem") else ()
        )
        wanted += ("activate",) if node.role == "button" else ()  # an expander
        if not (name := next((each for each in wanted if each in names), "")):
            return False
        if name == "toggle" and not (peer.toolkit.toggles_like_a_click or node.children):
            return False  # with children it is a group box, whose middle is not its check box
        if await self._send(peer, method(path, "Action.DoAction", "i", names.index(name))) is False:
            message = f'The application answered that its action "{name}" failed.'
            hint = "Look at the application before you try it again."
            raise RefrainError(Code.NOT_ACTIONABLE, message, hint, delivered=Delivered.UNKNOWN)
        self._focus_unreported |= not peer.toolkit.reports_focus_after_menu and node.role in MENU_ITEMS
        if node.role in ("button", "checkbox", "radio"):
            await asyncio.sleep(peer.toolkit.click_delay)
        return True

    async def access_keys(self, nodes: Sequence[AccessibleNode]) -> list[str]:
        bindings = (self._peer(node).one(method(path_of(node), "Action.GetKeyBinding", "i", 0)) for node in nodes)
        return [str(each or "").partition(";")[0] for each in await asyncio.gather(*bindings)]

    async def choose(self, holder: AccessibleNode, items: Sequence[AccessibleNode]) -> bool:
        peer, path = self._peer(holder), path_of(holder)
        if holder.role == "combobox" and not peer.toolkit.selects_in_combo_box:
            return False
        if not await self._offers(holder, "Selection"):
            return False
        if holder.role in TABLES:
            return False  # its selection counts cells, not rows
        if State.MULTIPLE in holder.states:
            await self._send(peer, method(path, "Selection.ClearSelection"))
        for item in items:
            await self._send(peer, method(path, "Selection.SelectChild", "i", item.index))
        return True

    async def set_value(self, node: AccessibleNode, value: str) -> bool:
        peer, path = self._peer(node), path_of(node)
        if node.role in ("spinbutton", "slider") and await self._offers(node, "Value"):
            with suppress(ValueError):  # as text, a spin button would not take it until it lost the focus
                await self._send(peer, put(path, "Value.CurrentValue", Variant("d", float(value))))
                return True
        if not await self._offers(node, "EditableText"):
            return False
        await self._send(peer, method(path, "EditableText.SetTextContents", "s", value))
        return True

    async def append(self, node: AccessibleNode, text: str) -> bool:
        peer, path = self._peer(node), path_of(node)
        if not await self._offers(node, "EditableText"):
            return False
        end = get(path, "Text.CharacterCount")
        if text:  # GTK counts the length in bytes, and Qt takes more than there is as all
            insert = method(path, "EditableText.InsertText", "isi", await peer.one(end) or 0, text, len(text.encode()))
            await self._send(peer, insert)
        return await peer.one(method(path, "Text.SetCaretOffset", "i", await peer.one(end) or 0)) is not None

    async def _send(self, peer: Peer, call: BusCall) -> Any:
        return await self._sender.send(peer, call, self._windows)

    async def _windows_of(self, peer: Peer) -> list[AccessibleNode]:
        windows = await TreeReader(peer, self._first_rows, self.sheets).windows(await self._menus_of(peer))
        return await self._editors.added_to(peer, windows)

    async def _menus_of(self, peer: Peer) -> list[str]:
        """Returns the paths of open context menus that the tree omits, which are known only from events."""
        shown = self._shown.get(peer.name, {})
        if new := [path for path, is_a_menu in shown.items() if not is_a_menu]:
            kinds = await peer.ask(*(method(path, "Accessible.GetRole") for path in new))
            for path, kind in zip(new, kinds, strict=True):
                if ROLES.get(kind) == "menu":
                    shown[path] = True
                else:
                    shown.pop(path, None)
        return [path for path, is_a_menu in shown.items() if is_a_menu][-_MAX_MENUS:]

    async def _offers(self, node: AccessibleNode, interface: str) -> bool:
        offered = await self._peer(node).one(method(path_of(node), "Accessible.GetInterfaces"))
        return f"org.a11y.atspi.{interface}" in (offered or ())

    def _peer(self, node: AccessibleNode) -> Peer:
        peer = self._peers[node.key.partition("/")[0]]
        assert peer
        return peer

    async def _subscribe(self) -> None:
        calls = [method("/org/a11y/atspi/registry", "Registry.RegisterEvent", "sass", each, [], "") for each in _EVENTS]
        try:
            async with asyncio.timeout(10):
                if None in await self._bus.many(_REGISTRY, calls):  # before 2.46 it took the event alone
                    older = [call._replace(signature="s", body=call.body[:1]) for call in calls]
                    if None in await self._bus.many(_REGISTRY, older):
                        raise no_bus()
        except TimeoutError:
            raise no_bus() from None

    async def _own_peers(self) -> list[Peer]:
        names = [name for name, _ in await self._bus.send(_REGISTRY, method(ROOT, "Accessible.GetChildren")) or ()]
        async with self._peers_lock:
            for name in names:
                if name not in self._peers:
                    self._peers[name] = await self._connect_peer(name)
        return [peer for name in names if (peer := self._peers[name])]

    async def _connect_peer(self, name: str) -> Peer | None:
        def daemon(member: str, argument: str) -> BusCall:
            return BusCall("/org/freedesktop/DBus", _DBUS, member, "s", (argument,))

        pid = await self._bus.send(_DBUS, daemon("GetConnectionUnixProcessID", name))
        if not (pid and self._owns(pid)):
            return None
        await self._bus.send(_DBUS, daemon("AddMatch", f"type='signal',sender='{name}'"))
        peer = Peer(self._bus, name)
        made_with = await peer.ask(
            get(ROOT, "Application.ToolkitName"), get(ROOT, "Application.Version"), get(ROOT, "Accessible.Name")
        )
        peer = replace(peer, toolkit=toolkit_for(*(each or "" for each in made_with)))
        address = peer.toolkit.offers_own_socket and await peer.one(
            method(ROOT, "Application.GetApplicationBusAddress")
        )
        direct = await open_direct(address) if address else None  # past the bus daemon, reading is quicker
        return replace(peer, connection=direct, address=str(address)) if direct else peer

    def _note(self, signal: Message) -> None:
        # Reading the tree makes and drops objects, which is no change that shows.
        if ".Event." in (signal.interface or "") and signal.body[:1] != ["defunct"]:
            self.changed_at = time.monotonic()
        peer = self._peers.get(signal.sender or "")
        if peer and signal.path and signal.body[:2] == ["focused", 1]:
            self._editors.note_focus(peer, signal.path)
        if peer and not peer.toolkit.lists_context_menus and signal.path and signal.body[:1] == ["showing"]:
            shown = self._shown.setdefault(peer.name, {})
            shown.pop(signal.path, None)
            shown |= {signal.path: False} if signal.body[1] else {}


def _with_focus(node: AccessibleNode, key: str) -> AccessibleNode:
    if node.key == key:
        return replace(node, states=node.states | {State.FOCUSED})
    return replace(node, children=tuple(_with_focus(child, key) for child in node.children))
