"""What a step made the page say, and which of that is a complaint."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from refrain.lexicon import Lexicon
from refrain.lexicon.text import squeeze
from refrain.surfaces.observation import Message, Observation

_MOST_LINES = 15  # more new lines than this are a page of content, in which any words may stand
_LONGEST_LINE = 200


def new_messages(observation: Observation) -> list[Message]:
    """What the step made the page say: in a message box, in an alert(), or as plain new text."""
    alerts = [Message(text, "alert", fresh=True, gone=True) for text in observation.alerts]
    return [*alerts, *(message for message in observation.messages if message.fresh and not message.in_row)]


def is_error(message: Message, lexicon: Lexicon) -> bool:
    text = lexicon.without("success", message.unechoed or message.text)
    if _did_nothing(text, lexicon) or message.tone == "error":
        return True
    if message.tone == "success":
        return False
    if message.tone in ("text", "drawn"):
        return bool(re.match(r"\w+ ?[:：!,]", text) and lexicon.starts_with("failure", text)) or bool(
            lexicon.find("plain_failure", text)
        )
    complains = message.tone == "alert" and lexicon.find("validation", text) and not lexicon.find("done", text)
    return bool(complains or lexicon.find("failure", text))


def with_plain_text(observation: Observation, before: str, after: str) -> Observation:
    """Adds the lines that are new on the page, for sites that mark no message as one."""
    new = [squeeze(line) for line in Counter(after.splitlines()) - Counter(before.splitlines()) if "\t" not in line]
    boxed = " ".join(message.text for message in observation.messages)
    lines = [
        line
        for line in new
        if 0 < len(line) <= _LONGEST_LINE and line not in boxed and line not in observation.page.headings
    ]
    plain = [Message(line, "text", fresh=True) for line in lines] if len(lines) <= _MOST_LINES else []
    return replace(observation, messages=(*observation.messages, *plain))


def with_drawn_text(observation: Observation, before: list[str], after: list[str]) -> Observation:
    """Adds the phrases that are new on the screen, and that no node has said."""
    said_already = " ".join(message.text for message in observation.messages)
    new = [text for text in Counter(after) - Counter(before) if text not in said_already]
    drawn = [Message(text, "drawn", fresh=True) for text in new[: 4 * _MOST_LINES]]
    return replace(
        observation, messages=(*observation.messages, *drawn), pictured=True, changed=observation.changed or bool(new)
    )


def without_echoes(observation: Observation, typed: Sequence[str]) -> Observation:
    """Notes each message without the typed texts: "Created: Cannot print" is no error if that title was typed."""

    def unechoed(message: Message) -> Message:
        text = message.text
        for value in typed:
            text = text.replace(value, "…")
        return message if text == message.text else replace(message, unechoed=text)

    return replace(observation, messages=tuple(map(unechoed, observation.messages)))


def _did_nothing(text: str, lexicon: Lexicon) -> bool:
    """Whether it says that nothing was done, as in "0 rows updated"."""
    return bool(re.match(r"\D*(?<![\w#.:-])0 ?[^\W\d]", text) and lexicon.find("done", text))
