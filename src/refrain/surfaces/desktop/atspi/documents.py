"""Implements `backend.Documents` with AT-SPI. Each paragraph names the one before it and the one after it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from refrain.surfaces.desktop.atspi.bus import Peer
from refrain.surfaces.desktop.atspi.calls import get, method
from refrain.surfaces.desktop.atspi.reader import path_of
from refrain.surfaces.desktop.atspi.roles import ROLES
from refrain.surfaces.desktop.backend import Paragraph
from refrain.surfaces.desktop.node import AccessibleNode

_FLOWS_TO, _FLOWS_FROM = 10, 11  # of AtspiRelationType
_NULL = "/org/a11y/atspi/null"


class AtspiDocuments:
    def __init__(self, peer_of: Callable[[AccessibleNode], Peer]) -> None:
        self._peer_of = peer_of

    async def paragraphs(self, start: AccessibleNode) -> list[Paragraph] | None:
        peer, path = self._peer_of(start), path_of(start)
        before, after = await _chain(peer, path, _FLOWS_FROM), await _chain(peer, path, _FLOWS_TO)
        return None if before is None or after is None else [*reversed(before[1:]), *after]

    async def has_caret(self, paragraph: AccessibleNode) -> bool:
        return await self._peer_of(paragraph).one(get(path_of(paragraph), "Text.CaretOffset")) not in (None, -1)

    async def replace_typed(self, paragraph: AccessibleNode, typed: str, text: str) -> bool:
        """The text goes in behind that character, and so takes its formatting."""
        peer, path = self._peer_of(paragraph), path_of(paragraph)
        if not (caret := await peer.one(get(path, "Text.CaretOffset"))) or caret < 0:
            return False
        if await peer.one(method(path, "Text.GetText", "ii", caret - 1, caret)) != typed:
            return False
        await peer.one(method(path, "EditableText.InsertText", "isi", caret, text, len(text.encode())))
        is_deleted = await peer.one(method(path, "EditableText.DeleteText", "ii", caret - 1, caret))
        if await peer.one(get(path, "Text.CaretOffset")) in (caret - 1, caret):  # in a shape it does not move along
            await peer.one(method(path, "Text.SetCaretOffset", "i", caret - 1 + len(text.encode("utf-16-le")) // 2))
        return bool(is_deleted)


async def _chain(peer: Peer, path: str, direction: int) -> list[Paragraph] | None:
    """Reads a paragraph and all that follow it in one direction. One that is out of view lives only briefly."""
    found: dict[str, Paragraph] = {}
    while path and path not in found:
        text, relations, parent = await peer.ask(
            method(path, "Text.GetText", "ii", 0, -1),
            method(path, "Accessible.GetRelationSet"),
            get(path, "Accessible.Parent"),
        )
        if text is None or relations is None:
            return None
        found[path] = Paragraph(text, *await _table_and_cell(peer, _path_in(parent)))
        path = next((_path_in(each) for kind, targets in relations if kind == direction for each in targets), "")
    return list(found.values())


async def _table_and_cell(peer: Peer, path: str) -> tuple[str, str]:
    role, cell, table = await peer.ask(
        method(path, "Accessible.GetRole"), get(path, "Accessible.Name"), get(path, "Accessible.Parent")
    )
    if ROLES.get(role) != "cell":
        return "", ""
    return await peer.one(get(_path_in(table), "Accessible.Name")) or "", cell or ""


def _path_in(reference: Sequence[str] | None) -> str:
    return reference[1] if reference else _NULL
