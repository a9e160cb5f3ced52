"""Finds the spells of typing in a recording. The Recorder notes a field's value at each pause, and some of the keys."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from refrain.integrations.chrome_import.schema import Json

MODIFIERS = ("Control", "Alt", "Shift", "Meta")
_ENDS_TYPING = ("Enter", "NumpadEnter", "\r", "\n", "Tab")
# These only prepare a character, or come from an input method or from autofill. A `change` step has the result.
_WITHOUT_EFFECT = ("", "Dead", "Process", "Unidentified", "Compose", "AltGraph", "CapsLock", "NumLock")


def modifier_of(step: Json) -> str:
    """The modifier that a key step presses or releases, if any."""
    key = step.get("key", "").removesuffix("Left").removesuffix("Right")
    return str(key) if key in MODIFIERS else ""


def spells(steps: Sequence[Json]) -> Iterator[dict[int, Json]]:
    """Groups the `change` steps, by their numbers, into unbroken spells of typing in one field."""
    spell: dict[int, Json] = {}
    for number, step in enumerate(steps, 1):
        is_key = step["type"] == "keyUp" or (step["type"] == "keyDown" and step.get("key") not in _ENDS_TYPING)
        is_more = step["type"] == "change" and bool(spell) and place_of(step) == place_of(next(iter(spell.values())))
        if spell and not (is_key or is_more):
            yield spell
            spell = {}
        if step["type"] == "change":
            spell[number] = step
    if spell:
        yield spell


def superseded(steps: Sequence[Json]) -> set[int]:
    """Gives the numbers of the steps that add nothing to the last value of a spell."""
    keys = {number for number, step in enumerate(steps, 1) if step["type"] == "keyDown" and not modifier_of(step)}
    found = {number for number in keys if steps[number - 1].get("key", "") in _WITHOUT_EFFECT}
    for spell in spells(steps):
        *earlier, last = spell
        found |= {*earlier, *keys.intersection(range(min(spell), last))}
    return found


def place_of(step: Json) -> str:
    """Gives a key for a step's element. Its text is left out, since that of a field is its value so far."""
    chains = [[chain] if isinstance(chain, str) else chain for chain in step["selectors"]]
    lasting = [chain for chain in chains if not any(link.startswith("text/") for link in chain)]
    return repr((lasting or chains, step.get("target") or "main", step.get("frame") or []))
