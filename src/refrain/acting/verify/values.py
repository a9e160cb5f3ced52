"""Whether a field holds what was put into it. A page may change how a value is written, but not the value."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from refrain.acting.verify.moments import is_moment, moment_of, same_moment
from refrain.flow import numbers
from refrain.lexicon.text import fold, squeeze, touches_a_word
from refrain.surfaces.control_state import ControlState, Locale

_LONGEST_RESPELLED = 200  # characters; a longer text is prose, which no mask rewrites
_TYPESET = str.maketrans(
    {"“": '"', "”": '"', "„": '"', "‘": "'", "–": "-", "—": "-", "−": "-", "ı": "i", "\u0307": None}
)
_ARABIC_MARK = "\u061c"  # invisible; it only sets the direction of writing
_SEPARATORS = re.compile(r"[\s\-().,/_:'$€£¥%]")
_RANGE = re.compile(r" (?:-|to) | ?[–—~] ?")
_UNIT = r"[^\W\d_]{1,4}[$²³.]?|(?:[^\W\d_]\.){2}|%|‰|°[CF]?"
_WITH_UNIT = re.compile(rf"(?:(?P<before>{_UNIT}) ?)?(?P<number>.*?\d\)?-?)(?:[.,]-?)? ?(?P<after>{_UNIT}|\W)?")
_BULLETS = re.compile("[*•●]")


def holds(wanted: str, shown: str, locale: Locale = Locale()) -> bool:  # noqa: B008
    if _plain(wanted) == _plain(shown):
        return True
    wanted, shown = (squeeze(text.replace(_ARABIC_MARK, "")) for text in (wanted, shown))
    if not wanted:
        return not _SEPARATORS.sub("", shown)  # an empty mask
    if not shown or max(len(wanted), len(shown)) > _LONGEST_RESPELLED:
        return False
    ends, shown_ends = ends_of_range(wanted), ends_of_range(shown)
    if len(ends) == len(shown_ends) == 2 and all(is_moment(end, locale) for end in ends):
        return all(holds(*pair, locale) for pair in zip(ends, shown_ends, strict=True))
    if same_moment(wanted, shown, locale):
        return True
    if is_moment(wanted, locale):
        return False
    if (amount := _amount(wanted)) and (shown_amount := _amount(shown)) and not _is_a_code(wanted):
        return _same_amount(amount, shown_amount, locale) or _same_groups(wanted, shown)
    return any(
        same(wanted, shown) for same in (_same_but_for_mask, _same_phone, _same_address, _is_described, _is_hidden)
    )


def editor_holds(wanted: str, shown: str, editor: str, locale: Locale) -> bool:
    """Code must be exact. Rich text must keep its lines and their indents, but spaces its paragraphs as it likes."""
    if editor == "code":
        return re.sub(r"\r\n?", "\n", wanted) == shown
    if "\n" not in wanted.strip():
        return holds(wanted, shown, locale)

    def lines(text: str) -> list[tuple[bool, str]]:
        return [(line[0].isspace(), _plain(line)) for line in text.splitlines() if line.strip()]

    return lines(wanted) == lines(shown)


def calendar_shows(text: str, state: ControlState) -> bool:
    """Whether a field's open calendar is at the month of this date, in whichever order the date is read."""
    days = (day for end in ends_of_range(text) for day in days_meant(end, state.locale))
    return bool(state.calendar) and any(f"{day:%Y-%m}" in state.calendar for day in days)


def days_meant(text: str, locale: Locale) -> set[date]:
    """Two, if only its field can tell the day from the month."""
    days = set()
    for order in ("dmy", "mdy", locale.date_order):
        with suppress(ValueError):
            if (moment := moment_of(text, replace(locale, date_order=order or "dmy"))) and moment.day:
                days.add(moment.day)
    return days


def ends_of_range(text: str) -> list[str]:
    """A text that is no range is its own one end."""
    return _RANGE.split(text)


def is_typed_value(text: str, locale: Locale) -> bool:
    """Whether it is a date, a time or an amount, as opposed to words that may only begin a name."""
    return is_moment(text, locale) or bool(re.search(r"\d[.,]\d", text) and _amount(text))


def mentions(text: str, words: str) -> bool:
    """Whether the words are in the text, and not as part of longer ones."""
    text, words = fold(text), fold(words)
    starts = (each.start() for each in re.finditer(f"(?={re.escape(words)})", text))
    return bool(words) and any(not touches_a_word(text, start, start + len(words)) for start in starts)


def _plain(text: str) -> str:
    return fold(text).translate(_TYPESET)


@dataclass(frozen=True)
class _Amount:
    values: dict[str, Decimal]  # by the decimal mark under which it is read
    unit: str
    currency: str


def _amount(text: str) -> _Amount | None:
    parts = _WITH_UNIT.fullmatch(re.sub(rf"^([-−])({_UNIT}) ?", r"\2\1", text))  # a sign may stand before the unit
    if not parts or not (spellings := numbers.spellings(parts["number"])):
        return None
    unit = (parts["before"] or "") + (parts["after"] or "")
    currency = "".join(each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) == "Sc")
    return _Amount({mark: Decimal(each) for mark, each in spellings.items()}, unit.strip(currency), currency)


def _is_a_code(text: str) -> bool:
    """Leading zeros, or the plus of a long number, make digits a code and not a quantity."""
    return bool(re.match(r"0\d|\+[\d ]{8}|[^\W\d]+\d", text)) and not re.fullmatch(r"\d+[.,]\d\d?", text)


def _same_amount(wanted: _Amount, shown: _Amount, locale: Locale) -> bool:
    """A page may add a unit, and may leave out a currency or a percent sign."""
    may_go = not wanted.unit or (re.fullmatch("[A-Z]{3}|%", wanted.unit) and not shown.unit)
    if not (may_go or fold(wanted.unit) == fold(shown.unit)) or len({wanted.currency, shown.currency} - {""}) > 1:
        return False
    if not wanted.unit and re.fullmatch("k|K|M|[bB]n|Mio\\.?|Mrd\\.?|Tsd\\.?|CR|[万亿億千]", shown.unit):
        return False  # these change the value
    # A text that is a number under one mark only shows which mark the field uses.
    marks = [locale.decimal_mark] if len(shown.values) > 1 and locale.decimal_mark else list(shown.values)
    only_reading = next(iter(wanted.values.values()))
    return any(wanted.values.get(mark, only_reading) == shown.values[mark] for mark in marks)


def _same_groups(wanted: str, shown: str) -> bool:
    """An area code is put in brackets, which would make an amount negative."""
    return wanted.isdecimal() and shown == f"({wanted})"


def _same_but_for_mask(wanted: str, shown: str) -> bool:
    wanted, shown = _plain(wanted), _plain(shown)
    if not any(map(str.isdigit, wanted)):
        return False  # punctuation in words is content: O'Neil is not ONeil
    if bool(re.match(r"-\W?\d", wanted)) != bool(re.match(r"\W?-\W?\d", shown)):
        return False
    if _SEPARATORS.sub("", wanted).lstrip("+") != _SEPARATORS.sub("", shown).lstrip("+"):
        return False
    # One mark between digits may be a decimal mark. It can neither go nor come, and several can only go together.
    marks, shown_marks = _cuts(wanted, "[.,]"), _cuts(shown, "[.,]")
    if len(shown_marks) == 1 == len(_cuts(shown, ".+")) and not shown_marks <= _cuts(wanted, ".+"):
        return wanted.startswith("0") and wanted.isdecimal() and len(wanted) > 4
    return marks <= _cuts(shown, ".+") or (len(marks) > 1 and not _cuts(shown, ".+"))


def _cuts(text: str, separator: str) -> set[int]:
    """After how many digits such a separator stands between two."""
    gaps = re.finditer(r"(?<=\d)\D+(?=\d)", text)
    return {len(re.findall(r"\d", text[: gap.start()])) for gap in gaps if re.fullmatch(separator, gap[0])}


def _same_phone(wanted: str, shown: str) -> bool:
    """A country's code may be put in front, in place of a leading zero, and the reverse."""
    given, found = (re.sub(r"^00", "+", re.sub(r"\(0\)|[\s\-()./_]", "", text)) for text in (wanted, shown))
    if not all(re.fullmatch(r"\+?\d{7,15}", each) for each in (given, found)):
        return False
    if found.startswith("+"):
        return given == found or bool(re.fullmatch(rf"\+\d{{1,3}}0?{re.escape(given.removeprefix('0'))}", found))
    code = r"\d{1,3}" if found.startswith("0") else "1"
    return bool(re.fullmatch(rf"\+{code}{found.removeprefix('0')}", given))


def _same_address(wanted: str, shown: str) -> bool:
    return "." in wanted and bool(re.fullmatch(rf"(https?://)?{re.escape(wanted)}/?", shown))


def _is_described(wanted: str, shown: str) -> bool:
    """A key may be shown with what it stands for: "4000 Sales", "DE - Germany", "Kay Lee <kay@example.com>"."""
    key, has_digits = re.escape(wanted), bool(re.search(r"\d", wanted))
    if " " in wanted or not (has_digits or "@" in wanted or wanted.isupper()):
        return False
    forms = [rf"{key}(?: [-–—|] |: ).*[^\W\d].*", rf".+ [(<\[]{key}[)>\]]", rf"[(\[]{key}[)\]] .+"]
    if has_digits and len(wanted) > 2:
        forms.append(rf"{key} \D{{5,}}")
    return any(re.fullmatch(form, shown, re.IGNORECASE) for form in forms)


def _is_hidden(wanted: str, shown: str) -> bool:
    """A field may show dots for most of a card's number, once it is left."""
    given, found = (_SEPARATORS.sub("", text) for text in (wanted, shown))
    pairs = zip(given, found, strict=True) if len(given) == len(found) else [("", "?")]
    return bool(_BULLETS.search(found)) and all(one == other or _BULLETS.match(other) for one, other in pairs)
