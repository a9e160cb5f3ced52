"""Sets a date or a time whose parts are fields of their own."""

from __future__ import annotations

from collections.abc import Sequence

from refrain.acting.verify.moments import Moment, half_of_day
from refrain.acting.widgets.base import WidgetStep
from refrain.surfaces.control_state import Locale
from refrain.surfaces.parts import Part, Whole
from refrain.surfaces.protocol import Gesture, NotActionable
from refrain.targeting.element import Element

# A field may cut the day down to what its month has, and change the half of the day with the hour.
KINDS = ("year", "month", "day", "hour", "minute", "second", "half")
CLOCK = KINDS[3:]


def texts_for(kinds: Sequence[str], moments: Sequence[Moment]) -> dict[int, str]:
    """What each segment is to say, by its place. A kind that comes again starts the end of a range."""
    texts = {}
    for place, kind in enumerate(kinds):
        if (end := kinds[:place].count(kind)) >= len(moments):
            continue
        day, clock = moments[end].day, moments[end].clock
        known = {"year": f"{day.year:04}", "month": f"{day.month:02}", "day": f"{day.day:02}"} if day else {}
        if clock:
            hour = (clock.hour % 12 or 12) if "half" in kinds else clock.hour
            known |= {"hour": f"{hour:02}", "minute": f"{clock.minute:02}", "second": f"{clock.second:02}"}
            known["half"] = "am" if clock.hour < 12 else "pm"
        if kind in known:
            texts[place] = known[kind]
    return texts


async def enter(step: WidgetStep, field: Element, whole: Whole, moments: Sequence[Moment], locale: Locale) -> None:
    """With no moments, it empties the segments."""
    surface = step.finder.surface

    async def look() -> list[Part]:
        own = KINDS if whole == "segments" else CLOCK
        return [each for each in await surface.parts(field, whole) if each.kind in own]

    kinds = [each.kind for each in await look()]
    texts = texts_for(kinds, moments) if moments else dict.fromkeys(range(len(kinds)), "")
    if whole == "segments" and not texts:
        raise NotActionable(f"it takes the parts {', '.join(kinds)}", final=True)
    for place in sorted(texts, key=lambda place: KINDS.index(kinds[place])):
        for _ in range(2 if kinds[place] == "half" else 1):
            if len(parts := await look()) != len(kinds):
                raise NotActionable("its parts changed as they were set", final=True)
            await _set(step, parts[place], texts[place], locale)
    await surface.settle(step.deadline)
    if moments and (empty := [each.kind for each in await look() if not each.says]):
        raise NotActionable(f"its {' and '.join(empty)} would stay empty", final=True)


async def _set(step: WidgetStep, part: Part, text: str, locale: Locale) -> None:
    if part.kind == "half" and text:
        keys = [] if half_of_day(part.says, locale) == text else ["ArrowUp"]
    elif part.element.tag == "input":
        await step.send(Gesture("type", part.element, (text,), {"clear": "true"}))
        keys = ["Tab"] if text else []
    else:
        keys = list(text) or ["Backspace"] * len(part.says)
    for count, key in enumerate(keys):  # the segment may say something else after the first, and keeps the focus
        await step.send(Gesture("press", None if count else part.element, (key,)))
