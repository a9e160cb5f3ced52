"""Tells a step's writes from its reads, and from what a page sends on the side. It is pure.

A recorded step goes by its evidence. For any other, this goes by what the step did and what came back. Words of the
lexicon only ever make a request a write.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from refrain.acting.action import Action
from refrain.acting.context import StepContext
from refrain.acting.recorded import role_among
from refrain.acting.writes import names
from refrain.flow.model import Effect, Role
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.surfaces.observation import Cause, Message, Observation, Request

READING_METHODS = ("GET", "HEAD", "OPTIONS")
_OWN = (Cause.DIRECT, Cause.INDIRECT)
_VIEW_ROLES = ("tab", "treeitem", "columnheader")


def known_role(request: Request, action: Action, reads: Sequence[Pattern]) -> Role | None:
    """What a request is by the user's word, by the recording, or by its protocol. None if only its effects can tell.

    `reads` are the requests that the user's settings call reads, whatever their method.
    """
    if action.effect is Effect.READ or any(each.matches_request(request.method, request.url) for each in reads):
        return Role.READ
    own = action.recorded.writes if action.recorded else ()
    if role_among(own, request) and request.cause is not Cause.EARLIER:
        return Role.WRITE
    if role := role_among(action.known_reads, request):
        return role
    if request.method in READING_METHODS or request.asks_only:
        return Role.READ
    return Role.ASIDE if names.goes_to_a_tracker(request) else None


def is_aside(request: Request) -> bool:
    """Whether a request that is no write can be held back without the page missing anything."""
    is_answered_with_nothing = request.succeeded and not request.brings_data and not request.is_message
    is_needed = names.says_read(request) or names.says_layout(request) or bool(request.call and request.own_site)
    is_analytics = request.beacon or names.goes_to_a_tracker(request) or names.says_analytics(request)
    return (is_analytics and not request.brings_data) or (is_answered_with_nothing and not is_needed)


def is_outage(request: Request) -> bool:
    """Whether the site failed to give what its own page asked for, so that page may now show too little."""
    is_wanted = request.own_site and request.cause is not Cause.BACKGROUND and not request.beacon
    has_failed = request.status >= 500 or request.status in (401, 403, 429)
    return is_wanted and has_failed and not names.says_analytics(request)


def writes_of(
    context: StepContext, observation: Observation, reads: Sequence[Pattern], lexicon: Lexicon
) -> tuple[Request, ...]:
    action, element = context.action, context.element
    # Where a page sends a visitor's choice about cookies is no write of the job's.
    consents = action.optional and not action.effect and element is not None and bool(element.overlay)
    if action.verb == "open" or consents:
        return ()
    step = _Step(context, observation, lexicon)
    # A 307 or 308 hands the request on untouched, so only its last hop can have written.
    sent = {each: known_role(each, action, reads) for each in observation.requests if each.status not in (307, 308)}
    writes = [each for each, role in sent.items() if role is Role.WRITE or (role is None and not step.explains(each))]
    is_settled = action.effect is Effect.READ or (action.recorded and action.recorded.writes)
    if is_settled or (action.recorded and not action.effect) or any(each.cause in _OWN for each in writes):
        return tuple(writes)
    own = [
        each for each in sent if each.cause in _OWN and not any(p.matches_request(each.method, each.url) for p in reads)
    ]
    return (*writes, *(step.passed_for_reads([each for each in own if sent[each] is None]) or step.get_that_wrote(own)))


def link_says_it_writes(context: StepContext, lexicon: Lexicon) -> bool:
    """Whether the label or the address of a link says that following it changes a record."""
    address, label = context.destination, context.label(lexicon)
    if not address or context.action.verb in ("open", "download"):
        return False
    routes = " ".join(value for key, value in parse_qsl(urlsplit(address).query) if re.search("action|^do$|^op$", key))
    by_label = len(label.split()) <= 4 and _changes(label, lexicon) and names.has_a_record(address)
    return by_label or names.says_change(Request("GET", address, call=routes))


def says_it_writes(label: str, lexicon: Lexicon) -> bool:
    return _changes(label, lexicon) or any(lexicon.find(kind, label) for kind in ("commit", "creates"))


def _changes(label: str, lexicon: Lexicon) -> bool:
    return any(lexicon.find(kind, label) for kind in ("changes", "irreversible"))


@dataclass(frozen=True)
class _Step:
    """A step with all that followed it."""

    context: StepContext
    observation: Observation
    lexicon: Lexicon

    def explains(self, request: Request) -> bool:
        """Whether something shows that this request, which is no GET, only asks or is none of the job's."""
        action, is_own = self.context.action, request.cause in _OWN
        if names.says_read(request) or (names.may_fetch(request) and (request.brings_data or not request.status)):
            return True
        if request.cause is Cause.BACKGROUND:  # an outbox that a timer empties is no poll
            return not request.carries or request.brings_data or not request.succeeded or names.says_draft(request)
        if names.says_draft(request) and not (action.has(Trait.ACTIVATES) and is_own):
            return True
        is_incidental = request.beacon or names.says_analytics(request) or names.says_layout(request)
        if is_incidental or (request.cause is Cause.ARRIVAL and not request.own_site):
            return True
        if names.says_write(request) or request.status == 201:
            return False
        if request.cause is Cause.ARRIVAL:
            return request.brings_data or request.is_message or not request.status or bool(request.call)
        if not (request.own_site or request.carries or request.document) and not action.has(Trait.ACTIVATES):
            return True
        return self._only_looks(request) or self._loads_a_view(request)

    def passed_for_reads(self, requests: list[Request]) -> list[Request]:
        """Of a step that plainly did its work and seems to have sent no write, the requests that must have been it."""
        action, observation = self.context.action, self.observation
        if action.is_marked_as_write or (action.has(Trait.ACTIVATES) and self._is_confirmed(surely=True)):
            plain = [each for each in requests if not each.brings_data]
            return [each for each in requests if each.carries] or plain or requests
        if not action.has(Trait.ACTIVATES) or self._is_view_control() or any(each.brings_data for each in requests):
            return []
        receipts = [each for each in requests if not (each.is_message and names.says_read(each))]
        label, opened = self.context.label(self.lexicon), observation.modals or observation.opens_a_form
        says_so = not opened and says_it_writes(label, self.lexicon)
        carrying = [each for each in receipts if each.carries and not (each.beacon or names.says_read(each))]
        return receipts if says_so or self._is_confirmed(surely=False) else carrying

    def get_that_wrote(self, requests: list[Request]) -> list[Request]:
        """The GET that changed something, if one did: it is marked so, says so, redirected, or brought a message."""
        context, observation = self.context, self.observation
        action = context.action
        gets = [each for each in requests if each.method == "GET" and (each.own_site or each.cause is Cause.DIRECT)]
        gets = [each for each in gets if not names.goes_to_a_tracker(each)]
        telling = (each for each in gets if names.says_change(each) or (each.carries and not each.brings_data))
        first = next((each for each in gets if each.document), None) or next(telling, None)
        first = first or next((each for each in gets if each.cause is Cause.DIRECT), None)
        if first is None or not (action.has(Trait.ACTIVATES) or action.verb == "goto") or action.verb == "download":
            return [first] if first and action.is_marked_as_write and action.verb != "download" else []
        asks_first = (observation.opens_a_form or observation.modals) and not first.redirected
        if action.is_marked_as_write:
            return [first]
        if observation.asks_password or (asks_first and not self._is_confirmed(surely=True)) or self._is_view_control():
            return []
        if not names.has_a_record(first.url):
            is_a_receipt = not first.document and bool(first.answers) and not first.brings_data
            return [first] if (is_a_receipt or first.redirected) and self._is_confirmed(surely=True) else []
        label = context.label(self.lexicon)
        says_so = names.says_change(first) or (len(label.split()) <= 4 and _changes(label, self.lexicon))
        if not (first.document or first.brings_data) and first.answers:  # a script got nothing but a receipt
            says_so = says_so or names.says_write(first) or says_it_writes(label, self.lexicon)
        says_so = says_so or (observation.submitted and bool(self.lexicon.find("creates", label)))
        searches = observation.submitted or context.submits or first.brings_data
        brought_a_message = self._is_confirmed(surely=bool(searches) and (first.document or first.brings_data))
        return [first] if says_so or brought_a_message or self._was_sent_on(first, searches=bool(searches)) else []

    def _was_sent_on(self, first: Request, *, searches: bool) -> bool:
        """Whether a GET was redirected as after a write, and not merely to the proper address of what it asked for."""
        if not (first.redirected and first.document):
            return False
        asked, before, after = (
            urlsplit(each) for each in (first.url, self.observation.url_before, self.observation.page.url)
        )
        if asked.path.strip("/").lower() in after.path.lower() and asked.path != before.path:
            return False
        ids = {*re.findall(r"\d+", asked.path), *(value for _, value in parse_qsl(asked.query))}
        kept = {*re.split(r"\W+", after.path), *(value for _, value in parse_qsl(after.query))}
        if after.path == before.path and self.context.action.verb != "goto":
            return not ids <= kept
        return not (searches or ids & kept or after.netloc != asked.netloc or self.observation.opens_a_form)

    def _is_confirmed(self, *, surely: bool) -> bool:
        """Whether a new message says that something was done: `surely` by its markup, or else by being a sentence."""

        def confirms(message: Message) -> bool:
            is_a_sentence = re.search(r"[^\W\d].*[.!。！]$", message.text) or not self.observation.navigated
            return message.tone == "success" or (not surely and message.live and bool(is_a_sentence))

        fresh = (each for each in self.observation.messages if each.fresh and not (each.in_row or each.gone))
        return any(confirms(each) and each.text not in self.observation.said_before for each in fresh)

    def _is_view_control(self) -> bool:
        """Whether the step only changes what is shown: a tab, a fold, a column's header, the pointer or the scroll."""
        action, element = self.context.action, self.context.element
        if action.has(Trait.PASSIVE) or action.turns_a_page:
            return True
        is_one = element is not None and (element.role in _VIEW_ROLES or "opens" in element.traits)
        return is_one and action.verb in ("click", "expand") and not (element and "submit" in element.traits)

    def _only_looks(self, request: Request) -> bool:
        """Whether the control is one that asks for something to be shown."""
        action, element, observation = self.context.action, self.context.element, self.observation
        if request.cause not in _OWN:
            return False
        if self._is_view_control():
            return not request.carries or request.brings_data or request.binary
        if element is None:
            return action.has(Trait.NAVIGATES) and request.brings_data
        suggests = element.role == "combobox" and "editable" in element.traits and action.has(Trait.TYPES)
        if element.role == "searchbox" or element.landmark == "search" or (suggests and request.brings_data):
            return True
        is_its_name = any(cell.own and not cell.shared for cell in element.cells[:2])
        if element.role in ("cell", "gridcell", "row") and is_its_name and request.call and not request.carries:
            return request.brings_data or any("{}" in marks for marks in request.answers)  # it selects its row
        went_on = observation.page.url != observation.url_before and not observation.navigated
        follows_a_link = element.role in ("link", "row", "cell", "gridcell", "") and self.context.presses
        return follows_a_link and went_on and not request.carries and (request.brings_data or request.is_message)

    def _loads_a_view(self, request: Request) -> bool:
        """Whether it is one more call among those that fetch a view, in a step that sends nothing but such calls."""
        beside = [each for each in self.observation.requests if each.url == request.url and each.call != request.call]
        fetches = [each for each in beside if names.says_read(each) and each.after <= request.after]
        is_chained = request.cause is not Cause.DIRECT and bool(request.call) and not request.carries
        return is_chained and any(each.brings_data for each in fetches) and not self.context.submits
