"""Makes the calls that act, in such a way that a modal dialog which one of them opens cannot hang the application.

ATK's bridge runs such a dialog inside the call. Until it closes, the bridge serves nothing more on the connection that
the call came by. Worse, if anything is waiting there, even the news that the connection has closed, the next key makes
the bridge dispatch it again, and the application deadlocks. So each call gets a connection of its own, which then
stays open and silent for as long as a dialog of that call's may be showing.
"""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from typing import Any

from refrain.surfaces.desktop.atspi.bus import BusConnection, Peer, open_direct
from refrain.surfaces.desktop.atspi.calls import BusCall, method
from refrain.surfaces.desktop.atspi.reader import ROOT

_KEPT = 16  # of the latest connections, whatever shows; an action may work for a while before it opens its dialog


class ActionSender:
    def __init__(self) -> None:
        self._used: list[tuple[BusConnection, frozenset[str]]] = []  # each with the windows that showed before its call

    async def send(self, peer: Peer, call: BusCall, windows: Collection[str]) -> Any:
        """Returns the answer once the application has taken the call up, or True if a dialog withholds that.

        `windows` has the keys of those that show. A toolkit with no socket of its own takes calls in order, so there
        the answer to the next call will do.
        """
        await self._close_idle(frozenset(windows))
        after = method(ROOT, "Accessible.GetRole")
        if own := await open_direct(peer.address):
            self._used.append((own, frozenset(windows)))
        answer = (own or peer.connection).send(peer.name, call)
        while own and not answer.done():
            await asyncio.wait([answer], timeout=0.2)
            if not answer.done() and await peer.one(after) is not None:
                await asyncio.wait([answer], timeout=0.05)
                break  # it serves others, so the call is over or in a dialog
        await peer.one(after)
        return answer.result() if answer.done() else True

    async def close(self) -> None:
        for connection, _ in self._used:
            await connection.close()

    async def _close_idle(self, windows: frozenset[str]) -> None:
        """A call is over if no window shows that came after it."""
        for entry in self._used[:-_KEPT]:
            connection, before = entry
            if windows <= before:
                self._used.remove(entry)
                await connection.close()
