"""Makes D-Bus calls in batches, since reading a tree takes thousands of small ones."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from dbus_fast import Message, MessageFlag, MessageType, Variant
from dbus_fast.aio import MessageBus
from dbus_fast.errors import AuthError, DBusError, InvalidAddressError

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.atspi.calls import BusCall
from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit

_AT_ONCE = 100  # calls of a batch
_MOST_UNANSWERED = 120  # a socket holds about 170 small messages, and dbus-fast closes one that it finds full
UNREACHABLE = (OSError, EOFError, AuthError, DBusError, InvalidAddressError)


class BusConnection:
    """Sends calls and collects their answers.

    An answer is the reply's first value, True if the reply has none, and None for an error or a peer that is gone.
    """

    def __init__(self, bus: MessageBus) -> None:
        self._bus = bus
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._unsent: deque[Message] = deque()  # the latest of those that are waiting
        self._batches = asyncio.Semaphore(4)
        self.on_signal: Callable[[Message], None] = lambda _: None
        bus.add_message_handler(self._receive)
        self._lost = asyncio.create_task(self._await_loss())

    @classmethod
    async def open(cls, address: str | None) -> BusConnection:
        return cls(await MessageBus(bus_address=address).connect())

    @property
    def is_open(self) -> bool:
        return self._bus.connected

    async def close(self) -> None:
        self._bus.disconnect()
        await asyncio.wait([self._lost], timeout=1)

    def send(self, to: str, call: BusCall) -> asyncio.Future[Any]:
        answer = asyncio.get_running_loop().create_future()
        if not self.is_open:
            answer.set_result(None)
            return answer
        path, interface, member, signature, body = call
        serial = self._bus.next_serial()
        kind, flags = MessageType.METHOD_CALL, MessageFlag.NONE
        message = Message(
            to,
            path,
            interface,
            member,
            kind,
            flags,
            signature=signature,
            body=list(body),
            serial=serial,
            validate=False,
        )
        self._waiting[serial] = answer
        self._unsent.append(message)
        self._send_what_fits()
        return answer

    def _send_what_fits(self) -> None:
        while self._unsent and self.is_open and len(self._waiting) - len(self._unsent) < _MOST_UNANSWERED:
            message = self._unsent.popleft()
            if self._waiting[message.serial].cancelled():
                del self._waiting[message.serial]  # its time ran out, so it must not act later
            else:
                self._bus.send(message).add_done_callback(lambda sent: sent.cancelled() or sent.exception())

    async def many(self, to: str, calls: Sequence[BusCall]) -> list[Any]:
        answers = []
        for start in range(0, len(calls), _AT_ONCE):
            async with self._batches:
                pending = [self.send(to, call) for call in calls[start : start + _AT_ONCE]]
                await pending[-1]  # they come in order, so this is the only wait
                answers += [await each for each in pending]
        return answers

    def _receive(self, message: Message) -> bool:
        if message.message_type is MessageType.SIGNAL:
            self.on_signal(message)
        elif answer := self._waiting.pop(message.reply_serial, None):
            value = None if message.message_type is MessageType.ERROR else next(iter(message.body), True)
            if not answer.done():
                answer.set_result(value.value if isinstance(value, Variant) else value)
            self._send_what_fits()
            return True
        return False

    async def _await_loss(self) -> None:
        with suppress(*UNREACHABLE):
            await self._bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_result(None)
        self._waiting.clear()


@dataclass(frozen=True)
class Peer:
    """One application on the accessibility bus."""

    connection: BusConnection
    name: str  # unique: the bus never gives it to another process
    toolkit: Toolkit = field(default_factory=Toolkit)
    address: str = ""  # of its own socket, if it offers one
    cells: dict[tuple[str, int, int], Any] = field(default_factory=dict)  # see Toolkit.drops_cells

    async def ask(self, *calls: BusCall) -> list[Any]:
        return await self.connection.many(self.name, calls)

    async def one(self, call: BusCall) -> Any:
        return await self.connection.send(self.name, call)


async def open_direct(address: str) -> BusConnection | None:
    """Connects to an application's own socket. Returns None if it has none, or that cannot be reached."""
    with suppress(*UNREACHABLE):
        return await BusConnection.open(address) if address.startswith("unix:") else None
    return None


async def ask_session_for_address() -> str:
    with suppress(*UNREACHABLE, KeyError):
        async with asyncio.timeout(5):
            session = await BusConnection.open(None)
            try:
                if address := await session.send(
                    "org.a11y.Bus", BusCall("/org/a11y/bus", "org.a11y.Bus", "GetAddress")
                ):
                    return str(address)
            finally:
                await session.close()
    raise no_bus()


def no_bus() -> RefrainError:
    hint = "Install at-spi2-core and log in again, or add --virtual for a private desktop."
    return RefrainError(Code.DESKTOP_UNAVAILABLE, "This desktop's accessibility bus (AT-SPI) cannot be reached.", hint)
