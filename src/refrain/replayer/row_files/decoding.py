"""Decodes a row file's bytes.

A file that is not UTF-8 and declares no encoding is read as GBK or Windows-1252, but only if just one of the two gives
sensible text. A notice then names the encoding.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence

from refrain.errors import RefrainError
from refrain.lexicon.text import shorten
from refrain.replayer.row_files.model import RowSource, invalid

_MARKS = (  # UTF-32's first, as one of them starts like UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
    ("\ufeff".encode("gb18030"), "gb18030"),
)
_SAVE_AS_UTF8 = 'Save it as UTF-8 (in Excel, "CSV UTF-8") or as xlsx.'
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b]")
_FOREIGN = re.compile(r"[^\x00-\x7f]+")
_WORD = re.compile(r"(?:[A-Za-z]|(?![ªº])[À-ÖØ-öø-ÿŠšŒœŽžŸ])+")
_WESTERN_SIGNS = set("€£¥¢©®™°§±×÷µ²³¼½¾ªº«»‘’“”„–—…•·´¡¿\xa0\xad")
_SAMPLE = 200_000  # characters judged, from the first that is not ASCII


def decode(source: RowSource, content: bytes, names: Sequence[str]) -> tuple[str, list[str]]:
    """Gives the text, with every line ending in "\\n", and notices for the user."""
    notices: list[str] = []
    if encoding := _declared(content):
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError as error:
            line = _unix(content[: error.start].decode(encoding, "replace")).count("\n") + 1
            raise invalid(source.at(line), f"It stops being {encoding.upper()} here.", _SAVE_AS_UTF8) from None
    else:
        text, notices = _undeclared(source, content, names)
    text = _unix(text).replace("\n\ufeff", "\n").lstrip("\ufeff").removesuffix("\x1a")
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        message = f"It has the control character U+{ord(control[0]):04X}, so it is damaged or is not text."
        raise invalid(source.at(line), message, _SAVE_AS_UTF8)
    return text, notices


def _declared(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of each comma and line break.
    even, odd = content[:4096:2].count(0), content[1:4096:2].count(0)
    if max(even, odd) > max(1, len(content[:4096]) // 100):
        return max("utf-16-le", "utf-16-be", key=lambda encoding: _ascii_count(content[:4096], encoding))
    return ""


def _ascii_count(content: bytes, encoding: str) -> int:
    text = content.decode(encoding, "ignore")
    return len(text.encode("ascii", "ignore")) + 10 * (text.count("\n") + text.count("\r"))


def _undeclared(source: RowSource, content: bytes, names: Sequence[str]) -> tuple[str, list[str]]:
    if (text := _attempt(content, "utf-8")) is not None:
        # A few Chinese words in GBK are valid UTF-8 by chance, and then give stray letters that belong to no word.
        other = None if text.isascii() or max(text) > "\u07ff" else _attempt(content, "gb2312")
        if other and not re.search(r"[A-Za-z0-9][^\x00-\x7f]|[^\x00-\x7f][A-Za-z0-9]", text):
            line, shown = _example(text)
            return text, [
                f'{source.at(line)}: Read as UTF-8, which gives "{shown}". GBK would give "{_example(other)[1]}".'
            ]
        return text, []
    tried = {
        "GBK": _attempt(content, "gb18030") or _attempt(content, "gbk"),
        "Windows-1252": _attempt(content, "cp1252"),
    }
    readings = {name: text for name, text in tried.items() if text}
    telling = [name for name in names if not name.isascii()]
    likely = [name for name, text in readings.items() if any(word in text[:_SAMPLE] for word in telling)] or [
        name for name, text in readings.items() if (_chinese if name == "GBK" else _western)(_sample(text))
    ]
    if len(likely) != 1:
        raise _unknown(source, content, readings)
    line, shown = _example(readings[likely[0]])
    return readings[likely[0]], [
        f'{source.at(line)}: It is not UTF-8, and is read as {likely[0]}, which gives "{shown}".'
    ]


def _unknown(source: RowSource, content: bytes, readings: dict[str, str]) -> RefrainError:
    line, _ = _example(content.decode("utf-8", "replace"), "\ufffd")
    shown = "; ".join(f'as {name} it has "{_example(text)[1]}"' for name, text in readings.items())
    message = f"It is not UTF-8, and its encoding is unclear{': ' if shown else ''}{shown}."
    return invalid(source.at(line), message, _SAVE_AS_UTF8)


def _chinese(text: str) -> bool:
    """Real Chinese is mostly everyday characters. One alone inside a Latin word is an accent misread as GBK."""
    foreign = "".join(_FOREIGN.findall(text))
    everyday = len(foreign.encode("gb2312", "ignore")) // 2
    in_words = len(re.findall(r"[a-z][\u4e00-\u9fff][a-z]|[A-Z][\u4e00-\u9fff][a-z]", text))
    return everyday >= 0.75 * len(foreign) and in_words * 4 < len(foreign)


def _western(text: str) -> bool:
    """In real Western text, accents come one or two at a time in normally cased words, and signs come alone."""
    if any(len(run) > 4 for run in _FOREIGN.findall(text)):
        return False
    words = [word for word in _WORD.findall(text) if not word.isascii()]
    signs = _FOREIGN.findall(_WORD.sub("a", text))
    odd = sum(not _wordlike(word) for word in words)
    odd += sum(not _WESTERN_SIGNS.issuperset(run) or len(run.replace("\xa0", "")) > 1 for run in signs)
    return odd * 5 <= len(words) + len(signs) and not re.search("[ÂÃ][\xa0-\xbf]|â€", text)  # or it is part UTF-8


def _wordlike(word: str) -> bool:
    cased = word[1:].islower() or word.replace("ß", "").isupper()
    return len(word) == 1 or (cased and bool(re.search("[A-Za-z]", word)))


def _attempt(content: bytes, encoding: str) -> str | None:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError:
        return None


def _unix(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _sample(text: str) -> str:
    start = max(0, found.start() - 40) if (found := _FOREIGN.search(text)) else 0
    return text[start : start + _SAMPLE]


def _example(text: str, pattern: str = _FOREIGN.pattern) -> tuple[int, str]:
    """Gives the line and the words where the text first leaves ASCII."""
    text = _unix(text)
    start = found.start() if (found := re.search(pattern, text)) else 0
    before, after = (
        re.split('[\n\t,;"]', part) for part in (text[max(0, start - 12) : start], text[start : start + 24])
    )
    return text.count("\n", 0, start) + 1, shorten(before[-1] + after[0], 36)
