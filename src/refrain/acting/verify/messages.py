"""What a step made the page say, and which of that is a complaint."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from refrain.lexicon import Lexicon
from refrain.lexicon.text import CJK, squeeze
from refrain.surfaces.observation import Message, Observation
from refrain.targeting.element import Element

_MOST_LINES = 15  # more new lines than this are a page of content, in which any words may stand
_LONGEST_LINE = 200
_EXCEPTION = re.compile(r"(?:[\w.]+(?:Error|Exception)\b\s*(?::|Traceback)|Traceback \()")  # as programs print one
_WORD = re.compile(rf"[{CJK}]|\w+")
_NO_ERRORS = re.compile(
    r"(?i)(?<![\w.,])(?:0|no|without) (?:errors?|failed|failures?)\b|\b(?:errors|failed): ?0\b(?![.,]\d)"
)


def new_messages(observation: Observation) -> list[Message]:
    """What the step made the page say: in a message box, in an alert(), or as plain new text."""
    alerts = [Message(text, "alert", fresh=True, gone=True) for text in observation.alerts]
    return [*alerts, *(message for message in observation.messages if message.fresh and not message.in_row)]


def is_error(message: Message, lexicon: Lexicon) -> bool:
    return message.tone == "error" or complains(message, lexicon)


def complains(message: Message, lexicon: Lexicon) -> bool:
    """Whether its words tell of a failure. More words in the lexicon can only make this true more often."""
    text = _NO_ERRORS.sub(" ", message.unechoed or message.text)
    if counts_none(text) and lexicon.find("done", text):
        return True
    if message.tone == "success":
        return False
    if message.tone in ("text", "drawn"):
        is_headed = re.match(r"\w+ ?[:：!,]|\w+$|(?i:error) ", text) and lexicon.starts_with("failure", text)
        return bool(is_headed or _EXCEPTION.match(text) or lexicon.find("plain_failure", text))
    return bool((message.tone == "alert" and lexicon.find("validation", text)) or lexicon.find("failure", text))


def trails_off(message: Message) -> bool:
    """Whether it ends as a note of progress does, in any language: "Deleting..."."""
    return message.text.endswith(("…", "..."))


def counts_none(text: str) -> bool:
    """Whether its first number is a count of none, as in "0 rows updated"."""
    return bool(re.match(r"\D*(?<![\w#.:-])0 ?[^\W\d]", _NO_ERRORS.sub(" ", text)))


def with_plain_text(observation: Observation, element: Element | None, before: str, after: str) -> Observation:
    """Adds what only the whole text shows: new lines, for sites that mark no message as one, and a changed row."""
    old_lines = Counter(before.splitlines())
    new_lines = Counter(after.splitlines()) if after != before else old_lines
    added, removed = (new_lines - old_lines, old_lines - new_lines) if after != before else ((), ())
    boxed = " ".join(message.text for message in observation.messages)
    new = [
        Message(text, "text", fresh=True, in_row="\t" in line)
        for line in added
        if 0 < len(text := squeeze(line)) <= _LONGEST_LINE
        and text not in boxed
        and text not in observation.page.headings
    ]
    kinds = ([each for each in new if not each.in_row], [each for each in new if each.in_row])
    plain = [each for kind in kinds if len(kind) <= _MOST_LINES for each in kind]
    if not (plain or observation.navigated):
        plain = [each for each in new if _EXCEPTION.match(each.text)][:1]
    key = (
        next((cell.text for cell in element.cells if not cell.own), "")
        if element and element.row_kind != "loose"
        else ""
    )
    return replace(
        observation,
        messages=(*observation.messages, *plain),
        row_changed=bool(key) and any(key in squeeze(line) for line in removed),
        shown_before=_lines_like([each.text for each in (*observation.messages, *plain) if each.fresh], old_lines),
    )


def _lines_like(texts: list[str], lines: Iterable[str]) -> tuple[str, ...]:
    """The lines that share the most words with the texts. A pattern made of a text may fit those too."""
    words = {word for text in texts for word in _WORD.findall(text.lower())}
    shared = Counter({line: len(words.intersection(_WORD.findall(line.lower()))) for line in lines if words})
    return tuple(squeeze(line)[:_LONGEST_LINE] for line, count in shared.most_common(2 * _MOST_LINES) if count)


def with_drawn_text(observation: Observation, before: list[str], after: list[str]) -> Observation:
    """Adds the phrases that are new on the screen, and that no node has said."""
    said_already = " ".join(message.text for message in observation.messages)
    new = [text for text in Counter(after) - Counter(before) if text not in said_already]
    drawn = [Message(text, "drawn", fresh=True) for text in new[: 4 * _MOST_LINES]]
    return replace(
        observation, messages=(*observation.messages, *drawn), pictured=True, changed=observation.changed or bool(new)
    )


def without_echoes(observation: Observation, values: Sequence[str], label: str) -> Observation:
    """Notes each message without what only repeats the job's values, or the `label` that was pressed.

    "Created: Cannot print" is no error if that title was typed, nor "The request was rejected" after "Reject".
    """
    pressed = (
        re.compile(rf"(?i)\b{re.escape(label.strip())}(?:e?d)?\b") if re.fullmatch(r"\w{5,}", label.strip()) else None
    )

    def unechoed(message: Message) -> Message:
        text = pressed.sub("…", message.text) if pressed else message.text
        for value in values:
            text = text.replace(value, "…")
        return message if text == message.text else replace(message, unechoed=text)

    return replace(observation, messages=tuple(map(unechoed, observation.messages)))
