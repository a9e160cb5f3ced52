"""Whether a field holds what was put into it. A mask may change how a value is written, but not the value."""

from __future__ import annotations

import re
from decimal import Decimal

from refrain.lexicon.text import fold

_SEPARATORS = re.compile(r"[\s\-–().,/_:'’$€£¥￥%]")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def holds(wanted: str, shown: str, *, exactly: bool = False) -> bool:
    if exactly or wanted == shown:
        return wanted == shown
    if fold(wanted) == fold(shown):
        return True
    if re.fullmatch(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?", wanted):
        wanted = wanted.replace(",", "")
    if wanted.startswith("-") != bool(re.match(r"\W*[-−]", shown)) and re.search(r"\d", wanted[:3]):
        return False  # the sign was dropped
    if (
        re.fullmatch(r"\d{1,4}([/.:-])\d\d?(?:\1\d{1,4})?", wanted)
        and not _NUMBER.fullmatch(wanted)
        and not shown.isdecimal()
    ):
        return _parts(wanted) == _parts(shown)  # a date or a time: each part must stay whole
    if _NUMBER.fullmatch(wanted.strip()) and (amounts := _amounts(shown)):
        # Leading zeros make it a code rather than a quantity, and a code keeps them.
        return Decimal(wanted) in amounts and (not re.match(r"0\d", wanted) or wanted in re.sub(r"\D", "", shown))
    bare, bare_shown = (_SEPARATORS.sub("", fold(text)) for text in (wanted, shown))
    if not wanted.strip():
        return not bare_shown  # an empty mask
    if not any(map(str.isdigit, wanted)):
        return False  # punctuation in words is content: O'Neil is not ONeil
    if re.fullmatch(r"[\d,]*\d[.,]\d{1,2}", wanted) and re.fullmatch(r"\d+", shown):
        return False  # the decimal mark was dropped
    return bare_shown.lstrip("+") == bare.lstrip("+") or bool(
        re.fullmatch(rf"\+\d{{1,3}}{re.escape(bare)}", bare_shown)
    )


def spoiled(wanted: str, before: str, shown: str, beside: str) -> bool:
    """Whether a field that has since lost the focus plainly holds another value: emptied, put back, cut, or renumbered.

    Nothing else counts, since by then pages rewrite values freely ("2027-03-04" as "4 March").
    """
    if holds(wanted, shown):
        return False
    if not shown.strip():
        return fold(wanted) not in fold(beside)  # a tag field moves its text beside itself
    is_amount = _NUMBER.fullmatch(wanted) and _amounts(shown)
    return shown == before or fold(wanted).startswith(fold(shown)) or bool(is_amount)


def _parts(text: str) -> list[int]:
    return [int(part[:20]) for part in re.findall(r"\d+", text)]


def _amounts(text: str) -> set[Decimal]:
    """The numbers that a text can be read as, with a point or a comma for decimals."""
    bare = re.sub(r"[\s$€£¥￥%']", "", text)
    readings = set()
    for group, mark in ((",", "."), (".", ",")):
        whole = rf"\d+|\d{{1,3}}(?:{re.escape(group)}\d{{3}})+"
        if re.fullmatch(rf"-?(?:{whole})(?:{re.escape(mark)}\d+)?", bare):
            readings.add(Decimal(bare.replace(group, "").replace(mark, ".")))
    return readings
