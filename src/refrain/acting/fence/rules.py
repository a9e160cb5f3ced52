"""Whether a rule of `refrain.toml` is about a step or a request, and which origins it lets a job reach."""

from __future__ import annotations

import fnmatch
import functools
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from refrain.flow.pattern import Pattern
from refrain.flow.template import escape
from refrain.lexicon.text import fold, phrases, tidy
from refrain.policy import Policy, Rule


def origin_of(url: str) -> str:
    """The origin of an address; "" for a document that has none of its own, such as about:blank."""
    parts = urlsplit(re.sub(r"^ws(?=s?:)", "http", url.removeprefix("blob:")))
    if parts.scheme not in ("http", "https"):
        return f"{parts.scheme}://{parts.netloc * (parts.scheme == 'app')}" if parts.scheme in ("file", "app") else ""
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def file_that_bars(policy: Policy, url: str) -> str:
    """The file whose `origins` leave this address out, if any."""
    origin = origin_of(url)
    for file, allowed in policy.origins if origin and not origin.startswith("app:") else ():
        if not any(_is_origin(pattern, origin) for pattern in allowed):
            return file
    return ""


def about_step(
    rules: Sequence[Rule], verbs: Sequence[str], labels: Sequence[str], urls: Sequence[str], *, wholly: bool = False
) -> Rule | None:
    """The first rule that applies to a step.

    A rule that loosens must name the label `wholly`: allowing "Remove" does not allow "Remove all".
    """
    for rule in rules:
        if rule.request or (rule.verb and rule.verb not in verbs):
            continue
        if rule.url and not any(map(_pattern(rule.url).matches_url, filter(None, urls))):
            continue
        if not rule.label or any(_names(rule.label, label, wholly=wholly) for label in filter(None, labels)):
            return rule
    return None


def about_request(rules: Sequence[Rule], method: str, url: str) -> Rule | None:
    return next((rule for rule in rules if rule.request and _pattern(rule.request).matches_request(method, url)), None)


def _names(written: str, label: str, *, wholly: bool) -> bool:
    if wholly:
        return _pattern(written).is_all_of(tidy(label))
    # Not Pattern.is_in alone, which passes over what is denied: a label is no message.
    return _pattern(written).is_in(label) or bool(phrases([written]).search(fold(label)))


def _is_origin(pattern: str, origin: str) -> bool:
    pattern = origin_of(pattern).replace("[", "[[]")
    return fnmatch.fnmatchcase(origin, pattern) or fnmatch.fnmatchcase(origin, pattern.removesuffix(":*"))


@functools.cache
def _pattern(written: str) -> Pattern:
    return Pattern.render(escape(written), {})
