"""Finds the parts of a text that will differ on another day: dates, times, amounts and generated tokens."""

from __future__ import annotations

import re

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_FOREIGN_MONTH = (
    "j[aä]n|ene|gen|f[eé][bv]|m[aä]a?r|mrz|a[bpv]r|ma[igy]|mei"
    "|ju[iln]|giu|lug|a[ugo][goû]|se[pt]|o[cktu]t|nov|d[eéi][cz]"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year)s?"

MOMENT = re.compile(
    "|".join(
        [
            r"(?<![\w-])\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?",
            r"(?<![\w-])\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)\b",
            r"\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?|\b\d\d? ?[ap]\.m\.",
            rf"\b{_DAY}[ -]{_MONTH}(?:,?[ -]\d{{4}})?|\b{_MONTH} (?:{_DAY}\b(?:,? \d{{4}})?|\d{{4}})",
            rf"\b\d\d?\.? (?:de )?(?:{_FOREIGN_MONTH})[^\W\d]*\.? (?:de )?\d{{4}}\b",
            r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\b(?:mon|tue|wed|thu|fri|sat|sun),",
            rf"\b(?:\d+ ?(?:{_UNIT}|[smhdw])|(?:an?|a few) {_UNIT}) ago\b|\bin \d+ {_UNIT}\b|\bjust now\b",
            r"(?<=\bgood )(?:morning|afternoon|evening|night)\b",
            r"(?:\d{4}年)?\d\d?月(?:\d\d?[日号])?",
            r"\d+ ?(?:秒|分钟|小时|天|周|个月|年)前|刚刚|(?:星期|周)[一二三四五六日天]",
            r"(?:早上|上午|中午|下午|晚上)(?=好)",
        ]
    ),
    re.IGNORECASE,
)
TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|[0-9a-f]{8,}|[0-9A-F]{8,}"
    r"|(?=[A-Za-z0-9]*\d[A-Za-z]+\d|[A-Za-z0-9]*[A-Za-z]\d+[A-Za-z])[A-Za-z0-9]{6,}"
    r"|(?=[A-Za-z]*\d)[A-Za-z0-9]{16,})(?![A-Za-z0-9])"
)
# What a program calls a new thing. The next one gets a number.
GIVEN_NAME = re.compile(
    r"(?i)\b(untitled|unnamed|unbenannt|sans titre|sin título|未命名|无标题|無題)(?:[ _-]?\(?\d+\)?)?(?![a-z])"
)
NUMBER = re.compile(r"[A-Za-z]*\d(?:[A-Za-z\d]|[.,]\d)*")
# A number that counts or measures, as opposed to one that names: "(3)", "12 results", "$4.50", but not "Invoice 7".
AMOUNT = re.compile(
    r"(?<=[(（\[])\d[\d,]*\+?(?=[)）\]])"
    r"|(?<![\w#.-])\d[\d,]*(?= (?:[a-z]+ ){0,2}[a-z]+s\b| of \d| ?[条个项件%])|^\d[\d,]*(?= [a-z])|(?<=\d of )\d[\d,]*"
    r"|(?<=[$€£¥￥]) ?\d[\d,.]*|(?<![\w.])\d[\d,]*[.,]\d\d(?![\w.])"
)


def is_volatile(text: str) -> bool:
    """Whether a cell is little more than a date, a time or an amount."""
    if re.fullmatch(r"(?i)today|yesterday|tomorrow|never|noon|midnight|今天|昨天|明天|\W*", text):
        return True
    rest = AMOUNT.sub("", MOMENT.sub("", text))
    return rest != text and (bool(MOMENT.search(text)) or len(text) < 20) and len(re.sub(r"[\W_]", "", rest)) <= 12


def looks_generated(identifier: str) -> bool:
    """Whether an id or a class was made by a program, and so will not be there next time."""
    return bool(re.search(r"\d\d|[0-9a-f]{7}|[:«]|[-_]\d+(?:$|[-_])|^(?:css|sc|jsx)-|\d[A-Za-z]", identifier))
