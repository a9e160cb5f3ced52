"""Scores how much an element is like the recorded one. The score only ranks: it never overrules a veto."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlsplit

from refrain.credentials import credentials_in, is_session_key, mask_credentials
from refrain.flow.model import Evidence
from refrain.lexicon.text import CJK, fold, shorten
from refrain.lexicon.volatile import looks_generated
from refrain.targeting.element import Element
from refrain.targeting.exact import SEPARATOR
from refrain.targeting.forms import form_digest

# Finer weights than these fit the sites that they were chosen on, and do no better on others.
WEIGHTS = {
    "test_id": 2,  # put there to find it by
    "field": 2,  # the server depends on it
    "href": 2,  # where a link leads is what it means
    "peers": 2,  # a form's other controls move with it
    "position": 2,  # redesigns move things, though seldom from one end of the page to the other
    "html_id": 1,  # often lasts, but is handed on to a neighbour when it is only a position
    "hint": 1,  # a placeholder or a tooltip is reworded as labels are
    "landmark": 1,  # tells a link in the header from its twin in the footer
    "path": 1,  # any new wrapper changes it
    "classes": 1,  # restyling changes them
    "tag": 1,  # a link may become a button
    "type": 1,  # only fields and buttons have one
}
# These features can say which of two controls is meant. The rest only say which looks or sits as the old one did.
IDENTIFYING = ("test_id", "field", "href", "peers", "landmark")
_TRACKING = re.compile(r"utm_.*|ref_?|source|src|icid|cid|fbclid|gclid|_ga")

Likeness = Mapping[str, float]


def appearance_of(element: Element) -> Evidence:
    """Gives the part of an element's evidence that `likeness` compares."""
    return Evidence(
        tag=element.tag,
        html_id=element.html_id,
        field=element.field,
        type=element.type,
        test_id=element.test_id,
        classes=element.classes,
        href=shorten(mask_credentials(element.href), 300),
        hint=element.hint,
        path=element.path,
        box=" ".join(map(str, element.box)),
        landmark=element.landmark,
        column=element.column,
        peers=SEPARATOR.join(element.peers),
        language=element.page.language,
        form=form_digest(element),
    )


def likeness(then: Evidence, now: Element) -> Likeness:
    """Gives a value from 0 to 1 for each feature that the recorded element had."""
    found = {
        name: float(value == getattr(now, name))
        for name in ("test_id", "field", "html_id", "landmark", "tag", "type")
        if (value := getattr(then, name))
    }
    if then.html_id and looks_generated(then.html_id):
        del found["html_id"]
    if then.href:
        found["href"] = address_likeness(then.href, now.href)
    for name, recorded, shown in (
        ("peers", then.peers, " ".join(now.peers)),
        ("hint", then.hint, now.hint),
        ("classes", then.classes, now.classes),
    ):
        if recorded:
            found[name] = _overlap(_words(recorded), _words(shown))
    if then.path:
        found["path"] = _path_likeness(then.path.split("/"), now.path.split("/"))
    if re.fullmatch(r"-?\d+( -?\d+){3}", then.box) and len(now.box) == 4:
        found["position"] = _position_likeness(tuple(map(int, then.box.split())), now.box)
    return found


def score(found: Likeness, weights: Mapping[str, float] = WEIGHTS, only: tuple[str, ...] = ()) -> float:
    """Gives the weighted mean of all features, or of `only` some."""
    counted = {name: weights[name] for name in found if not only or name in only}
    return sum(found[name] * weight for name, weight in counted.items()) / (sum(counted.values()) or 1)


def _position_likeness(then: tuple[int, ...], now: tuple[int, ...]) -> float:
    """The further down an element is, the more it moves when what is above it grows or shrinks."""
    down = math.log((max(then[1], 0) + 400) / (max(now[1], 0) + 400))
    return math.exp(-math.hypot((then[0] - now[0]) / 800, down))


def _path_likeness(one: list[str], other: list[str]) -> float:
    """Measures how much of both ends the paths share, since a new wrapper changes only the middle."""
    ends = (zip(one[::way], other[::way], strict=False) for way in (1, -1))
    shared = sum(1 for pairs in ends for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
    return min(shared, len(one), len(other)) / max(len(one), len(other))


def address_likeness(one: str, other: str) -> float:
    if not (one and other):
        return 0.0
    keys = [address_key(one), address_key(other)]
    if keys[0] == keys[1]:
        return 1.0
    # Evidence keeps no token. Any but a session's may be all that says where a link leads, so that is never a match.
    return 0.8 * _overlap(_address_words(one), _address_words(other))


@functools.lru_cache(maxsize=8192)
def _address_words(href: str) -> frozenset[str]:
    return _words(address_key(mask_credentials(href))) - {"com", "html", "php", "en", "us"}


@functools.lru_cache(maxsize=8192)
def address_key(href: str) -> str:
    """Drops what does not change where an address leads: its scheme, "www", a final "/" or ".html", and tracking.

    CSRF tokens and the ids of sessions go too, masked or not.
    """
    try:
        parts = urlsplit(re.sub(r"(?i);\w*sessionid=[^?#/]*", "", href))
    except ValueError:
        return href
    query = sorted(f"{name}={value}" for name, value in parse_qsl(parts.query) if not _is_incidental(name, value))
    return " ".join(
        [parts.netloc.removeprefix("www.") + re.sub(r"(?:/index)?\.html?$|/$", "", parts.path), *query, parts.fragment]
    ).strip()


def _is_incidental(name: str, value: str) -> bool:
    is_of_session = is_session_key(name) and (value.startswith("[secret:") or credentials_in(f"?{name}={value}"))
    return bool(is_of_session or _TRACKING.fullmatch(name))


@functools.lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(rf"[{CJK}]|[^\W_{CJK}]+", fold(text)))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
