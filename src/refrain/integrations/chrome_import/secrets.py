"""Finds the passwords, keys and tokens that a Recorder's file holds in clear text."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from refrain.credentials import credentials_in
from refrain.flow import template
from refrain.integrations.chrome_import.schema import Json
from refrain.lexicon import Lexicon
from refrain.lexicon.secrets import takes_a_secret
from refrain.lexicon.text import snake_case
from refrain.vault import Vault


def secret_typed(selectors: list[str | list[str]], value: str, lexicon: Lexicon) -> str:
    """Names the secret that a field takes, or gives "". The file does not say its kind, so its selectors have to."""
    own, around = list[str](), list[str]()
    for selector in selectors:
        last = selector if isinstance(selector, str) else "".join(selector[-1:])
        if label := re.fullmatch(r"(?s)(?:aria|text)/(.*?)(?:\[role=.*)?", last):
            own.append(label[1])
        else:
            own += re.findall(r"[\w-]+", re.split(r"[\s>/]+(?![^\[]*\])", last.strip())[-1])
            around += re.findall(r"[\w-]+", last)
    passwords = [each for each in own + around if re.search("(?i)passw|pwd", each) or lexicon.find("passwords", each)]
    if takes_a_secret(tuple(passwords), value, lexicon):
        return "password"
    names = (snake_case(label) for label in own if takes_a_secret((label,), value, lexicon))
    return next((name if template.is_name(name) and name.isascii() else "api_key" for name in names), "")


def tokens_in(steps: Collection[Json]) -> Iterator[tuple[str, str]]:
    """Yields the name and value of each credential that the job would type, or put into an address."""
    for step in steps:
        text = step.get("url" if step["type"] == "navigate" else "value", "")
        for each in credentials_in(text) if isinstance(text, str) else ():
            if not (step["type"] == "navigate" and text[each.end : each.end + 1] == "@"):  # that one is left out
                yield each.name if template.is_name(each.name) else "token", each.value_in(text)


def with_references(text: str, vault: Vault) -> str:
    """Gives a template of the text, in which each of its credentials is a reference to its secret."""
    parts, at = list[template.Part](), 0
    for each in credentials_in(text):
        if name := vault.named(each.value_in(text)):
            parts, at = [*parts, text[at : each.start], template.Expression(name)], each.end
    return template.join([*parts, text[at:]])
