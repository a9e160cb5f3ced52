"""Lets an expectation follow a redesign, as a target does, without letting a real failure pass."""

from __future__ import annotations

from urllib.parse import urljoin, urlsplit

from refrain.acting.action import Action, Check, Heal
from refrain.acting.verify.checks import requests_for
from refrain.acting.verify.messages import is_error, said
from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import path_words
from refrain.surfaces.observation import Cause, Observation, Request
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.rewording import is_same_heading, is_same_message


def mend(
    action: Action,
    unmet: list[Check],
    element: Element | None,
    observation: Observation,
    writes: tuple[Request, ...],
    lexicon: Lexicon,
) -> list[Heal]:
    """A heal for every unmet check, or none at all."""
    if any(check.gone or check.locator for check in unmet) or any(
        is_error(each, lexicon) and each.text not in observation.said_before for each in said(observation)
    ):
        return []
    # A confirmation is what may vouch for an address or a request that has changed.
    confirmed = any(check.text and not check.gone for check in action.checks)
    heals = []
    for check in unmet:
        if sum(map(bool, (check.text, check.heading, check.url, check.request))) != 1:
            return []
        if check.text:
            kind, now = (
                "text",
                next((each.text for each in said(observation) if is_same_message(check.text, each.text, lexicon)), ""),
            )
        elif check.heading:
            kind, now = (
                "heading",
                next((each for each in observation.page.headings if is_same_heading(check.heading, each, lexicon)), ""),
            )
        elif check.url:
            kind, now = (
                "url",
                observation.page.url
                if _arrived(action, check.url, element, observation, lexicon, confirmed=confirmed)
                else "",
            )
        else:
            sent = _sent(check, observation, writes, lexicon, confirmed=confirmed)
            kind, now = "request", f"{sent.method} {sent.url} {sent.status}" if sent else ""
        if not now:
            return []
        heals.append(Heal("expectation", str(check), now, check=check, attribute=kind))
    return heals


def _arrived(
    action: Action,
    url: Pattern,
    element: Element | None,
    observation: Observation,
    lexicon: Lexicon,
    *,
    confirmed: bool,
) -> bool:
    page = observation.page
    if page.url == observation.url_before and not confirmed:
        return False
    if lexicon.find("sign_in", path_words(page.url)) and not lexicon.find("sign_in", path_words(str(url))):
        return False
    if confirmed:
        return True
    shown = " ".join((path_words(page.url), page.url, *page.headings))
    if not all(Pattern((value,)).is_in(shown) for value in url.values):
        return False
    heading = action.locator.patterns.get("leads_to") if isinstance(action.locator, BoundTarget) else None
    if heading and page.heading:
        return is_same_heading(heading, page.heading, lexicon)
    # With no heading to go by, only a link that has itself been given the new address will do.
    return (
        not action.effect
        and element is not None
        and bool(element.href)
        and urljoin(element.page.url, element.href) == page.url
    )


def _sent(
    check: Check, observation: Observation, writes: tuple[Request, ...], lexicon: Lexicon, *, confirmed: bool
) -> Request | None:
    assert check.request
    same = requests_for(check, observation)
    own = same or [each for each in writes if each.cause in (Cause.DIRECT, Cause.INDIRECT)]
    if len(own) != 1 or not 0 < own[0].status < 400:
        return None
    then, now = (_last_word(path) for path in (str(check.request), urlsplit(own[0].url).path))
    relation = lexicon.meanings.compare(then, now)
    if relation.is_a_veto or not all(
        Pattern((value,)).is_in(own[0].url) or confirmed for value in check.request.values
    ):
        return None
    answered_alike = check.status[:1] in ("", str(own[0].status)[0])
    return own[0] if confirmed or (relation is Relation.SAME and answered_alike and not same) else None


def _last_word(path: str) -> str:
    named = [segment for segment in path.split("/")[1:] if segment.strip("*") and not any(map(str.isdigit, segment))]
    return path_words(named[-1].partition(".")[0]) if named else ""
