"""Builds the calls of AT-SPI, and reads the references in their answers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from dbus_fast import Variant

from refrain.surfaces.desktop.node import Point

SCREEN, WINDOW = 0, 1  # of AtspiCoordType
_NULL = "/org/a11y/atspi/null"
_PROPERTIES = "org.freedesktop.DBus.Properties"


class BusCall(NamedTuple):
    path: str
    interface: str
    member: str
    signature: str = ""
    body: tuple[Any, ...] = ()


class Application(Protocol):
    """Answers calls, as `bus.Peer` does."""

    async def ask(self, *calls: BusCall) -> list[Any]: ...

    async def one(self, call: BusCall) -> Any: ...


def method(path: str, name: str, signature: str = "", *body: Any) -> BusCall:
    """Builds a method call. `name` is written like "Accessible.GetRole"."""
    interface, _, member = name.partition(".")
    return BusCall(path, f"org.a11y.atspi.{interface}", member, signature, body)


def get(path: str, name: str) -> BusCall:
    interface, _, member = name.partition(".")
    return BusCall(path, _PROPERTIES, "Get", "ss", (f"org.a11y.atspi.{interface}", member))


def put(path: str, name: str, value: Variant) -> BusCall:
    interface, _, member = name.partition(".")
    return BusCall(path, _PROPERTIES, "Set", "ssv", (f"org.a11y.atspi.{interface}", member, value))


def numbered(references: Sequence[Sequence[str] | None] | None, first: int = 0) -> list[tuple[int, str]]:
    """Gives the number and the path of each reference that leads somewhere."""
    return [(index, each[1]) for index, each in enumerate(references or (), first) if each and each[1] != _NULL]


async def children_between(app: Application, path: str, start: int, end: int) -> list[tuple[int, str]]:
    calls = (method(path, "Accessible.GetChildAtIndex", "i", number) for number in range(start, end))
    return numbered(await app.ask(*calls), start)


async def index_at(app: Application, path: str, point: Point, origin: int) -> int:
    """Returns the number of the child at a point, or 0 if there is none."""
    hit = numbered([await app.one(method(path, "Component.GetAccessibleAtPoint", "iiu", *point, origin))])
    return await app.one(method(hit[0][1], "Accessible.GetIndexInParent")) or 0 if hit else 0
