"""Reads a cell or an item that is painted by a panel of several components, which all the rows share.

Those components hold the values of whichever row was last asked about or painted. So they are asked in one batch,
straight after a question to their cell, and count only if a second reading agrees.
"""

from __future__ import annotations

from dataclasses import replace

from refrain.surfaces.desktop.atspi import roles
from refrain.surfaces.desktop.atspi.calls import Application, get, method
from refrain.surfaces.desktop.node import TABLES, AccessibleNode, State

PANELS = ("group", "generic")
_MOST_PARTS = 16  # both readings must fit in one batch, or another cell's calls could come between
_ATTEMPTS = 4


async def painted(peer: Application, cell: AccessibleNode, path: str) -> AccessibleNode | None:
    """Returns the cell with its panel's texts for a name, or None if the panel is a real one, as an editor is."""
    parts = await _parts(peer, path)
    if any(bits & roles.SHOWING for _, _, bits in parts):
        return None
    unread = replace(cell, states=cell.states | {State.INCOMPLETE})
    if len(parts) > _MOST_PARTS or any(role in TABLES | {"listbox"} for _, role, _ in parts):
        return unread
    calls = [get(path, "Accessible.ChildCount")]  # makes the application set the panel up for this cell
    for part, role, _ in parts:
        text = method(part, "Text.GetText", "ii", 0, -1)
        calls += [method(part, "Accessible.GetState"), text if role == "textbox" else get(part, "Accessible.Name")]
    for _ in range(_ATTEMPTS):
        answers = await peer.ask(*calls, *calls)
        if answers[0] and answers[: len(calls)] == answers[len(calls) :]:
            readings = zip(parts, map(roles.bits_of, answers[1::2]), answers[2::2], strict=False)
            return _with_parts(cell, [(role, bits, text or "") for (_, role, _), bits, text in readings])
    return unread


def _with_parts(cell: AccessibleNode, parts: list[tuple[str, int, str]]) -> AccessibleNode:
    """Each part is its role, its state bits and its text."""
    drawn = [(role, bits, text.strip()) for role, bits, text in parts if bits & roles.VISIBLE and role != "img"]
    ticks = [
        roles.states_of(bits) & {State.CHECKED} | {State.CHECKABLE} for role, bits, _ in drawn if role == "checkbox"
    ]
    labels = tuple(text for _, _, text in drawn if text)
    states = cell.states | ticks[0] if len(ticks) == 1 else cell.states
    return replace(cell, name=" ".join(labels), labels=labels, states=states)


async def _parts(peer: Application, path: str) -> list[tuple[str, str, int]]:
    """Lists the path, the role and the state bits of each component in a panel, through any panels inside it."""
    found: list[tuple[str, str, int]] = []
    for _, part in await peer.one(method(path, "Accessible.GetChildren")) or ():
        number, state = await peer.ask(method(part, "Accessible.GetRole"), method(part, "Accessible.GetState"))
        role = roles.ROLES.get(number, "generic")
        if role in PANELS:
            found += await _parts(peer, part)
        elif number != roles.PASSWORD:
            found.append((part, role, roles.bits_of(state)))
    return found
