"""Lets an expectation follow a redesign, as a target does, without letting a real failure pass."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from refrain.acting.action import Check
from refrain.acting.result import Heal
from refrain.acting.verify.checks import requests_for
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.messages import is_error, new_messages
from refrain.flow.pattern import Pattern
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import path_words
from refrain.surfaces.observation import Cause, Request
from refrain.targeting.rewording import is_same_heading, is_same_message


def heal_checks(facts: Facts, unmet: tuple[Check, ...]) -> tuple[Heal, ...]:
    """A heal for every unmet check, or none at all."""
    observation = facts.observation
    complains = any(
        is_error(each, facts.lexicon) and each.text not in observation.said_before for each in new_messages(observation)
    )
    if complains or any(check.gone or check.locator for check in unmet):
        return ()
    if facts.own_writes or facts.may_write:  # no word that a user adds can make a write done
        facts = replace(facts, lexicon=facts.lexicon.shipped)
    heals = []
    for check in unmet:
        attribute, now = _in_its_place(check, facts)
        if not now:
            return ()
        heals.append(Heal("expectation", str(check), now, check=check, attribute=attribute))
    return tuple(heals)


def _in_its_place(check: Check, facts: Facts) -> tuple[str, str]:
    """The check's one attribute, and what came that means the same; "" if nothing did."""
    observation, lexicon = facts.observation, facts.lexicon
    if sum(map(bool, (check.text, check.heading, check.url, check.request))) != 1:
        return "", ""
    if text := check.text:
        said = (each.text for each in new_messages(observation))
        return "text", next((each for each in said if is_same_message(text, each, lexicon)), "")
    if heading := check.heading:
        return "heading", next(
            (each for each in observation.page.headings if is_same_heading(heading, each, lexicon)), ""
        )
    # Only an expected message can vouch for an address or a request that has changed.
    confirmed = any(each.text and not each.gone for each in facts.action.checks)
    if check.url:
        return "url", observation.page.url if _arrived(check.url, facts, confirmed=confirmed) else ""
    sent = _sent(check, facts, confirmed=confirmed)
    return "request", f"{sent.method} {sent.url} {sent.status}" if sent else ""


def _arrived(url: Pattern, facts: Facts, *, confirmed: bool) -> bool:
    """Whether the page that the step led to is the expected one, under a new address."""
    action, element, observation, lexicon = facts.action, facts.element, facts.observation, facts.lexicon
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
    heading = action.bound.patterns.get("leads_to") if action.bound else None
    if heading and page.heading:
        return is_same_heading(heading, page.heading, lexicon)
    # With no heading to go by, only a link that has itself been given the new address will do.
    return (
        not action.effect
        and element is not None
        and bool(element.href)
        and urljoin(element.page.url, element.href) == page.url
    )


def _sent(check: Check, facts: Facts, *, confirmed: bool) -> Request | None:
    """The one request that stands for the expected one, with another path or status."""
    assert check.request
    same = requests_for(check, facts.observation)
    own = same or [each for each in facts.write_requests if each.cause in (Cause.DIRECT, Cause.INDIRECT)]
    if len(own) != 1 or not own[0].succeeded:
        return None
    then, now = (_last_word(path) for path in (str(check.request), urlsplit(own[0].url).path))
    relation = facts.lexicon.meanings.compare(then, now)
    if relation.is_a_veto or not all(
        Pattern((value,)).is_in(own[0].url) or confirmed for value in check.request.values
    ):
        return None
    answered_alike = check.status[:1] in ("", str(own[0].status)[0])
    return own[0] if confirmed or (relation is Relation.SAME and answered_alike and not same) else None


def _last_word(path: str) -> str:
    named = [segment for segment in path.split("/")[1:] if segment.strip("*") and not any(map(str.isdigit, segment))]
    return path_words(named[-1].partition(".")[0]) if named else ""
