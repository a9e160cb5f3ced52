"""Finds the time of day in a text, which is in lower case."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import timedelta, timezone

from refrain.lexicon.text import CJK

Clock = tuple[int, int, int]

# These are compiled on first use, since their ranges of letters would slow every start.
_LETTER = rf"[^\W\d{CJK}]"  # of a script that puts spaces between words
# The word that leads to a time. Babel leaves out that part of CLDR.
_AT = rf"(?:(?<!{_LETTER})(?:t|at|um|à|às|om|alle(?: ore)?|a las?|kl\.?|klo|o|v|в|о) ?)?"
_SECONDS = r"(?:(?::|[分분] ?)(\d\d?)(?:\.0+)?[秒초]?|[分분])?"
_CLOCK = rf"{_AT}(?<![\d:])(\d\d?)(?::| ?h ?|[时時시点點] ?)(\d\d?){_SECONDS}(?![\d:])"
_DOTTED_CLOCK = rf"{_AT}(?<= )(\d\d?)\.(\d\d)(?:\.(\d\d))?(?= *(?:uhr)?$)"  # only after a date
_HOUR = rf"{_AT}(?<= )(\d\d?)()() *$"  # only before am or pm
_ZONE = re.compile(r"(?<=:\d\d)(\.\d+)? ?(?:z|utc|gmt|(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?)(?: \(.*\))?$")


def without_clock(text: str, morning: Sequence[str] = (), afternoon: Sequence[str] = ()) -> tuple[str, Clock | None]:
    """Takes the time out. `morning` and `afternoon` are the language's words for am and pm."""
    text = re.sub(r"\b(?:noon|midnight)$", lambda word: "12:00" if word[0] == "noon" else "0:00", text)
    if text.isalpha() or not text.strip("0123456789./-"):
        return text, None
    rest, half = without_half(text := re.sub(r"(?<=:\d\d:\d\d)\.\d+", "", text), morning, afternoon)
    before, clock, after = around_clock(rest, half)
    # The half of the day must stand beside the time. In "am 4. März um 12:30" it is another word.
    if clock and text.startswith(before.rstrip()) and text.endswith(after.lstrip()):
        return f"{before} {after}", clock
    return text, None


def around_clock(text: str, half: str) -> tuple[str, Clock | None, str]:
    """Splits a text at its time. `half` is what `without_half` has taken out of it."""
    if (count := len(re.findall(r"\d+", text))) < 2:
        return text, None, ""
    patterns = [_CLOCK, *([_DOTTED_CLOCK] if count > 3 else []), *([_HOUR] if half and count > 2 else [])]
    if not (found := next(filter(None, (re.search(each, text) for each in patterns)), None)):
        return text, None, ""
    clock = on_24_hours(int(found[1]), half), int(found[2] or 0), int(found[3] or 0)
    return text[: found.start()], clock, text[found.end() :]


def without_half(text: str, morning: Sequence[str], afternoon: Sequence[str]) -> tuple[str, str]:
    """Takes out the word for the half of the day, and gives it as "am" or "pm"."""
    for half, words in (("pm", afternoon), ("am", morning)):
        spellings = "|".join([rf"{half[0]}\.? ?m\.?", *map(re.escape, words)])
        is_in_it = re.search(spellings, text)  # this one is quick to compile, and seldom matches
        if is_in_it and (found := re.search(rf"(?<!{_LETTER})(?:{spellings})(?!{_LETTER})", text)):
            return text[: found.start()] + " " + text[found.end() :], half
    return text, ""


def without_zone(text: str) -> tuple[str, timezone | None]:
    """Takes out the offset from UTC that follows a time."""
    if not (found := _ZONE.search(text)):
        return text, None
    offset = timedelta(hours=int(found[3] or 0), minutes=int(found[4] or 0))
    return text[: found.start()], timezone(-offset if found[2] == "-" else offset)


def on_24_hours(hour: int, half: str) -> int:
    return hour % 12 + (12 if half == "pm" else 0) if half and hour <= 12 else hour
