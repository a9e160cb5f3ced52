"""The table of rules that gives every verdict. The rules are pure, and the first in `RULES` that applies decides.

To add one, write a function from Facts to an Objection or None, and give it its place in the table at the end.
Only the last two rules read the lexicon, so words can add doubt and nothing else.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import unquote, urlsplit

from refrain import tls
from refrain.acting.recorded import is_like
from refrain.acting.verify import answers
from refrain.acting.verify.carried import missing_values
from refrain.acting.verify.checks import requests_for, status_fits
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.messages import complains, counts_none, new_messages, trails_off
from refrain.acting.writes.requests import is_outage
from refrain.errors import Code
from refrain.flow.model import Sent
from refrain.flow.verbs import Trait
from refrain.surfaces.observation import Cause, Message, Request

# A browser sends a request again if its connection breaks, and the first one may have landed.
_ANSWERS_TO_A_RESEND = (408, 409, 410, 412)


@dataclass(frozen=True)
class Objection:
    message: str
    code: Code = Code.EXPECTATION_FAILED


class Proves(Enum):
    """What a rule that applies shows about the step's writes."""

    NOT_SENT = auto()
    REJECTED = auto()
    DOUBT_IF_WRITTEN = auto()  # not sent, if no write can have left
    DOUBT_IF_SENT = auto()  # not sent, only if nothing at all can have left


class Waiting(Enum):
    """What more waiting can do about an objection."""

    USELESS = auto()  # the observe stage stops at once
    MAY_MEND = auto()  # it goes on until the step's time is up
    NEEDLESS = auto()  # it stops once the page is at rest


@dataclass(frozen=True)
class VerdictRule:
    name: str  # as errors and the trace show it
    apply: Callable[[Facts], Objection | None]
    proves: Proves = Proves.DOUBT_IF_WRITTEN
    waiting: Waiting = Waiting.NEEDLESS


def applies(facts: Facts, waiting: Waiting) -> bool:
    return any(rule.apply(facts) for rule in RULES if rule.waiting is waiting)


def is_refusal(request: Request) -> bool:
    """Whether its status proves that it was not carried out."""
    is_gone_already = request.status == 404 and request.method == "DELETE"
    return 400 <= request.status < 500 and request.status not in _ANSWERS_TO_A_RESEND and not is_gone_already


def dialog_lingers(facts: Facts) -> bool:
    """Whether an application's dialog is still open after its OK. Nothing else would show that it is at work."""
    action, element, windows = facts.action, facts.element, facts.observation.page.headings
    if not (facts.may_write and element and element.dialog) or action.checks or facts.observation.exited:
        return False
    label = element.submits if action.verb == "press" else element.name
    closes = "submit" in element.traits or any(facts.lexicon.starts_with(kind, label) for kind in ("assent", "commit"))
    # Not every toolkit tells which button Enter presses. A recording waits, so that its replays know what to expect.
    closes |= facts.recording and facts.context.key == "Enter" and element.tag == "input" and not label
    return closes and element.dialog in windows[1:] and len(windows) == facts.windows_before


def _blocked(facts: Facts) -> Objection | None:
    is_blocked = facts.blocked or facts.cut_short in (Code.FORBIDDEN, Code.NEEDS_APPROVAL)
    return Objection("Its request was blocked.") if facts.cut_short and is_blocked and not facts.own_writes else None


def _cut_short(facts: Facts) -> Objection | None:
    return Objection("It was cut short.", facts.cut_short) if facts.cut_short else None


def _tool_failed(facts: Facts) -> Objection | None:
    return Objection(facts.tool_failure, Code.TOOL_FAILED) if facts.tool_failure else None


def _form_invalid(facts: Facts) -> Objection | None:
    invalid = facts.observation.invalid
    if invalid and facts.action.has(Trait.ACTIVATES) and not facts.own_writes:
        return Objection(f"The form was not sent. {' '.join(invalid)}")
    return None


def _refused_by_status(facts: Facts) -> Objection | None:
    failed = _failed_writes(facts)
    if failed and facts.own_writes and all(map(is_refusal, facts.own_writes)):
        return Objection(f"{failed[0]} {_how_it_failed(failed[0])}.")
    return None


def _write_failed(facts: Facts) -> Objection | None:
    failed = _failed_writes(facts)
    return Objection(f"{failed[0]} {_how_it_failed(failed[0])}.") if failed else None


def _timed_out(facts: Facts) -> Objection | None:
    awaited = facts.observation.unsettled
    return Objection(f"Time ran out while waiting for {awaited}.", Code.TIMEOUT) if awaited else None


def _page_failed(facts: Facts) -> Objection | None:
    for request in facts.observation.requests:
        brings_its_data = not facts.recording and request.cause is Cause.DIRECT and is_outage(request)
        is_needed = request == facts.observation.arrival or brings_its_data
        if is_needed and request.failed and not _is_expected(facts, request):
            return Objection(f"{request.url} {_how_it_failed(request)}.", Code.NAVIGATION_FAILED)
    return None


def _no_answer(facts: Facts) -> Objection | None:
    """A page that leaves takes its requests with it, and many messages over a socket get no reply."""
    for request, sent in _with_recorded(facts):
        had_one = bool(sent and sent.status)
        if request.is_message:
            lacks_one = had_one and not any(each.status for each in facts.own_writes if each.url == request.url)
        else:
            is_excused = request.cause is Cause.ARRIVAL or (request.abandoned and (not had_one or facts.is_confirmed))
            lacks_one = not (request.status or request.failure or is_excused)
        if lacks_one and not facts.observation.dialog:
            return Objection(f"No answer to {request} came in time.", Code.TIMEOUT)
    return None


def _form_came_back(facts: Facts) -> Objection | None:
    observation, own = facts.observation, facts.own_writes
    if len(own) != 1 or not _new_flags(facts) or not observation.still_filled or facts.is_confirmed:
        return None
    is_the_same = facts.form_is_back or not (observation.navigated or observation.frame_page or own[0].redirected)
    request, sent = next(_with_recorded(facts))
    is_answered_as_recorded = sent and "=" in sent.marks and not answers.how_answer_differs(sent, request)
    sounds_done = request.status in (201, 202, 204) or any(each.tone == "success" for each in facts.messages)
    if is_the_same and request.succeeded and not (sounds_done or is_answered_as_recorded):
        return Objection(f"{request} was answered with its form, and {_flags(facts)}.")
    return None


def _answer_reports_error(facts: Facts) -> Objection | None:
    observation = facts.observation
    # An API also reports it as an error when it wants a password, or a warning confirmed.
    asks_on = (observation.modals or observation.asks_password) and not facts.action.is_last
    for request, sent in _with_recorded(facts):
        is_excused = sent is None and (asks_on or facts.is_confirmed or _expects_an_error(facts))
        if (errors := answers.errors_in(request, sent)) and not is_excused:
            where = "" if errors[0] == "text" else f' in "{errors[0]}"'
            return Objection(f"The answer to {request} reports an error{where}.")
    is_redirected = any(each.redirected for each in facts.own_writes)
    keys = [
        re.findall(r"(?i)[?&](err(?:ors?)?|failed)=(?!0?(?:&|$))", each)
        for each in (observation.url_before, observation.page.url)
    ]
    if is_redirected and keys[1] and not (keys[0] or facts.is_confirmed or facts.action.recorded):
        return Objection(f'{facts.own_writes[0]} led to an address with "{keys[1][0]}" in it.')
    return None


def _answer_differs(facts: Facts) -> Objection | None:
    """Where a step sends several alike, as over a socket, one of them must have gone as the recorded one did."""
    for sent in _recorded_writes(facts):
        found = [_how_it_differs(facts, sent, each) for each in facts.own_writes if is_like(sent, each)]
        if found and all(found):
            return Objection(found[-1])
    return None


def _dialog_still_open(facts: Facts) -> Objection | None:
    if dialog_lingers(facts) and not (facts.recording or facts.action.is_recorded):
        return Objection("Its dialog is still open. If it should be, give the step an <expect>.")
    return None


def _expectation_unmet(facts: Facts) -> Objection | None:
    if facts.heals or not facts.shortfalls:
        return None
    (check, why), dialog = facts.shortfalls[0], facts.observation.dialog
    return Objection(f"Expected {check}, but {why}." + (f' The page asks: "{dialog.text}".' if dialog else ""))


def _write_missing(facts: Facts) -> Objection | None:
    """A write under another name stands in for the recorded one only where an expectation vouches for it."""
    is_vouched_for = bool(facts.own_writes) and (facts.is_confirmed or bool(facts.heals))
    recorded = _recorded_writes(facts)
    missing = [sent for sent in recorded if not any(is_like(sent, each) for each in facts.own_writes)]
    # A write that carried none of the job's values may be one that a site sends only now and then.
    needed = [sent for sent in missing if sent.carries or len(missing) == len(recorded)]
    if is_vouched_for or not needed:
        return None
    what = f"{needed[0].request} {needed[0].call}".strip()
    return Objection(f"When it was recorded it sent {what}, and now it did not.")


def _file_not_saved(facts: Facts) -> Objection | None:
    """An application may close its Save As dialog, and tell of a failure only in passing."""
    recorded, observation = facts.action.recorded, facts.observation
    if not (recorded and "saves" in recorded.traits and observation.saved_file is False):
        return None
    if observation.modals and "modal" not in recorded.traits:
        return None  # that dialog says more, and waiting would not help
    return Objection("When it was recorded it wrote the file that its dialog named, and now it did not.")


def _sign_missing(facts: Facts) -> Objection | None:
    """Where the page says nothing, what it does must do: any one of the things that it did when recorded."""
    recorded, observation = facts.action.recorded, facts.observation
    if recorded and "signed-in" in recorded.traits and observation.asks_password:
        return Objection("The page still asks for a password.")
    wanted = [sign for sign in answers.SIGNS if recorded and sign in recorded.traits]
    if not wanted or facts.is_confirmed or facts.heals or answers.signs_of(facts.element, observation) & set(wanted):
        return None
    return Objection(f"Unlike when it was recorded, {answers.SIGNS[wanted[0]]}.") if _recorded_writes(facts) else None


def _nothing_happened(facts: Facts) -> Objection | None:
    action, observation, element = facts.action, facts.observation, facts.element
    is_typed_write = action.is_marked_as_write and not (action.is_recorded or action.checks or facts.recording)
    can_be_seen = element is not None and not (
        element.pixels or element.tag == "canvas" or facts.context.in_application
    )
    sent = [each for each in observation.requests if each.cause is not Cause.EARLIER]  # as by an autosave
    did_something = sent or observation.changed or observation.dialog or observation.alerts
    if is_typed_write and action.has(Trait.SUBMITS) and can_be_seen and not did_something:
        return Objection("It is marked as a write, but it sent nothing and the page did not change.")
    return None


def _new_alert(facts: Facts) -> Objection | None:
    """An error by its markup. A warning counts unless an <expect> vouches for the step, and any other alert only
    where a recording shows that none belongs here.
    """
    action, observation = facts.action, facts.observation
    wrote = bool(facts.own_writes) or action.is_marked_as_write
    stayed = not observation.navigated and observation.page.url == observation.url_before
    if not (wrote or (stayed and observation.submitted)) or _is_beside_the_point(facts):
        return None
    # The recorder of format 1 made an expectation of every alert on the same page.
    is_known = action.recorded or (action.is_recorded and stayed and not facts.is_confirmed)
    is_unchecked = not (facts.recording or action.precedes_check or any(not each.request for each in action.checks))
    is_its_answer = stayed or facts.form_is_back or not any(each.redirected for each in facts.own_writes)
    minds_warnings = wrote and is_its_answer and (bool(action.recorded) or is_unchecked)
    for message in _unexpected(facts):
        is_alert = message.tone == "alert" and is_known and wrote and (stayed or not facts.is_confirmed)
        # A slow site shows notes of progress that a quick one had no time for.
        is_progress = facts.is_confirmed and trails_off(message)
        if message.tone == "error" or (is_alert and not is_progress) or (message.warns and minds_warnings):
            return Objection(
                f"{facts.own_writes[-1]} was answered with an alert." if facts.own_writes else "It was not accepted."
            )
    return None


def _new_dialog(facts: Facts) -> Objection | None:
    recorded, observation = facts.action.recorded, facts.observation
    # Any step of an application may be refused by a dialog. That stops the next step, but the last has no next.
    counts = facts.action.is_marked_as_write or (facts.context.in_application and facts.action.is_last)
    if not (recorded and counts) or "modal" in recorded.traits:
        return None
    if observation.navigated and facts.is_confirmed:
        return None
    expected = [*(each.text for each in facts.action.checks if each.text and not each.gone)]
    healed = [each.now for each in facts.heals]
    for text in (
        *observation.modals,
        *([observation.dialog.text] if observation.dialog and "asks" not in recorded.traits else []),
    ):
        if not any(each.is_in(text) for each in expected) and not any(each in text for each in healed):
            return Objection(f'A dialog opened that the recording never had: "{text}".')
    return None


def _new_notice(facts: Facts) -> Objection | None:
    """An application reports success and refusal in the same way, so only the recording tells them apart."""
    action, observation = facts.action, facts.observation
    if not (recorded := action.recorded):
        return None
    expected = [each.text for each in action.checks if each.text and not each.gone]
    for text in observation.notices:
        if not (text in observation.modals or action.is_marked_as_write):
            continue  # a form's label follows what is entered in it
        if "notice" in recorded.traits and "none" not in recorded.traits and counts_none(text):
            return Objection(f'It counts none, unlike when it was recorded: "{text}".')
        is_known = any(each.is_in(text) for each in expected) or any(each.now in text for each in facts.heals)
        if not ("notice" in recorded.traits or is_known):
            return Objection(f'It answered as it never did in the recording: "{text}".')
    return None


def _invalid_field(facts: Facts) -> Objection | None:
    observation = facts.observation
    hands_in = bool(facts.own_writes) or (facts.action.is_marked_as_write and facts.context.submits)
    is_its_form = facts.form_is_back or not observation.navigated
    if hands_in and is_its_form and _new_flags(facts) and (observation.still_filled or facts.action.recorded):
        return Objection(f"After it, {_flags(facts)}.")
    return None


def _page_complains(facts: Facts) -> Objection | None:
    """A new message, or an application's new dialog, has the words of a failure."""
    observation, element = facts.observation, facts.element
    says_commit = element is not None and facts.lexicon.starts_with("commit", element.name)
    stayed = not observation.navigated and observation.page.url == observation.url_before
    hands_in = facts.own_writes or (stayed and (facts.may_write or says_commit))
    if not hands_in or _is_beside_the_point(facts):
        return None
    expected = [check.text for check in facts.action.checks if check.text and not check.gone]
    messages = [
        each
        for each in facts.messages  # text in no message box counts only where nothing else says that it worked
        if not expected or each.tone not in ("text", "drawn") or any(text.is_in(each.text) for text in expected)
    ]
    if facts.context.in_application:
        messages += [Message(text, "text") for text in observation.modals if facts.action.is_marked_as_write]
    if facts.context.in_application and (facts.recording or (facts.action.recorded and not facts.action.is_last)):
        # A question may warn, as in "Some formatting cannot be saved". The next step has to answer it.
        questions = {each.text for each in facts.messages if not each.tone and each.text in observation.modals}
        messages = [each for each in messages if each.text not in questions]
    if not any(complains(each, facts.lexicon) or each.tone == "error" for each in messages):
        return None
    return Objection(
        f"{facts.own_writes[-1]} was answered with an error." if facts.own_writes else "It was not accepted."
    )


def _is_beside_the_point(facts: Facts) -> bool:
    """Whether the page's errors say nothing against this step."""
    observation = facts.observation
    if not (facts.action.has(Trait.ACTIVATES) or facts.own_writes) or _expects_an_error(facts):
        return True
    moved_on = observation.page.url != observation.url_before and not facts.form_is_back
    if moved_on and any(each.redirected for each in facts.own_writes) and (facts.recording or facts.action.in_setup):
        return True  # the page that it led to has troubles of its own
    # The flow will know these errors as ones that come with success.
    succeeded = [each for each in new_messages(observation) if each.tone == "success" and not counts_none(each.text)]
    return facts.recording and any(each.text not in observation.said_before for each in succeeded)


def _expects_an_error(facts: Facts) -> bool:
    """Whether a person has written the words of the page's error, and not just one of them, as what is to come."""
    typed = [] if facts.action.recorded else [each.text for each in facts.action.checks if each.text and not each.gone]
    for pattern in typed:
        own_words = str(pattern)
        for value in pattern.values:
            own_words = own_words.replace(value, "")
        for message in (each for each in facts.messages if each.tone == "error" and pattern.is_in(each.text)):
            if len(own_words.split()) > 1 or len(own_words) > 0.4 * len(message.text):
                return not counts_none(message.text)
    return False


def _unexpected(facts: Facts) -> list[Message]:
    expected = [check.text for check in facts.action.checks if check.text and not check.gone]
    healed = {each.now for each in facts.heals}

    def is_expected(message: Message) -> bool:
        return message.tone != "error" and (
            message.text in healed or any(each.is_in(message.text) for each in expected)
        )

    return [each for each in facts.messages if not is_expected(each)]


def _new_flags(facts: Facts) -> tuple[str, ...]:
    recorded = facts.action.recorded
    is_usual = (recorded and "invalid" in recorded.traits) or _expects_an_error(facts)
    succeeded = facts.recording and any(each.tone == "success" for each in facts.messages)
    return () if is_usual or succeeded else facts.observation.flagged


def _flags(facts: Facts) -> str:
    return ", ".join(f'"{label}"' for label in _new_flags(facts)[:3]) + " marked as invalid"


def _recorded_writes(facts: Facts) -> tuple[Sent, ...]:
    """A person who has marked the step as a read is believed."""
    action = facts.action
    return action.recorded.writes if action.recorded and (action.is_marked_as_write or action.in_setup) else ()


def _with_recorded(facts: Facts) -> Iterator[tuple[Request, Sent | None]]:
    for request in facts.own_writes:
        yield request, next((sent for sent in _recorded_writes(facts) if is_like(sent, request)), None)


def _how_it_differs(facts: Facts, sent: Sent, request: Request) -> str:
    assert facts.action.recorded
    if missing := missing_values(sent, request, facts.action.recorded.values, facts.due):
        return f"{request} did not carry the value of {' or '.join(map(unquote, missing))}, as it did when recorded."
    if difference := answers.how_answer_differs(sent, request):
        return f"The answer to {request} {difference}."
    if facts.is_confirmed or facts.heals or not request.status:
        return ""
    if (
        sent.status
        and sent.status[0] != str(request.status)[0]
        and not any(each.status for each in facts.action.checks)
    ):
        return f"{request} was answered with HTTP {request.status}, and with {sent.status} when recorded."
    url = facts.observation.page.url
    if answers.leads_elsewhere(sent, url) and not any(each.url for each in facts.action.checks):
        place = urlsplit(url)._replace(scheme="", netloc="").geturl()
        return f"{request} led to {place}, and to {sent.leads_to} when recorded."
    return ""


def _failed_writes(facts: Facts) -> list[Request]:
    def counts(request: Request) -> bool:
        succeeded_later = any(str(other) == str(request) and other.succeeded for other in facts.write_requests)
        renewed_its_token = request.status in (401, 419) and succeeded_later
        asks_on = request.status in (401, 403) and facts.action.precedes_secret and facts.observation.asks_password
        return not (request.cause is Cause.ARRIVAL or renewed_its_token or asks_on or _is_expected(facts, request))

    return [each for each in facts.write_requests if each.failed and counts(each)]


def _is_expected(facts: Facts, request: Request) -> bool:
    """Whether the flow expects this request's status, or the recording saw it fail too."""
    named = [
        check for check in facts.action.checks if check.status and request in requests_for(check, facts.observation)
    ]
    return facts.action.tolerates(str(request)) or any(status_fits(check, request) for check in named)


def _how_it_failed(request: Request) -> str:
    if found := tls.explained(request.failure):
        return f"failed, as {found[0]}. {found[1].removesuffix('.')}"
    return f"was answered with HTTP {request.status}" if request.status else f"failed with {request.failure}"


RULES = (
    VerdictRule("blocked", _blocked, Proves.NOT_SENT),
    VerdictRule("cut short", _cut_short),
    VerdictRule("tool failed", _tool_failed),
    VerdictRule("form invalid", _form_invalid, Proves.NOT_SENT, Waiting.USELESS),
    VerdictRule("refused by status", _refused_by_status, Proves.REJECTED, Waiting.USELESS),
    VerdictRule("write failed", _write_failed, waiting=Waiting.USELESS),
    VerdictRule("timed out", _timed_out, waiting=Waiting.USELESS),
    VerdictRule("page failed", _page_failed, waiting=Waiting.USELESS),
    VerdictRule("no answer", _no_answer, waiting=Waiting.MAY_MEND),
    VerdictRule("form came back", _form_came_back, Proves.REJECTED),
    VerdictRule("answer reports an error", _answer_reports_error),
    VerdictRule("expectation unmet", _expectation_unmet, waiting=Waiting.MAY_MEND),
    VerdictRule("write missing", _write_missing, waiting=Waiting.MAY_MEND),
    VerdictRule("answer differs", _answer_differs, waiting=Waiting.MAY_MEND),
    VerdictRule("new alert", _new_alert),
    VerdictRule("new dialog", _new_dialog),
    VerdictRule("new notice", _new_notice),
    VerdictRule("invalid field", _invalid_field),
    VerdictRule("file not saved", _file_not_saved, waiting=Waiting.MAY_MEND),
    VerdictRule("sign missing", _sign_missing, waiting=Waiting.MAY_MEND),
    VerdictRule("nothing happened", _nothing_happened, Proves.NOT_SENT),
    VerdictRule("dialog still open", _dialog_still_open, Proves.DOUBT_IF_SENT),
    VerdictRule("page complains", _page_complains, Proves.DOUBT_IF_SENT),
)
