"""Keeps what success looked like as evidence: what a step sent, what was answered, and what the page showed.

All of it is generalised over the job's values. No body, query, header or answer's data is kept.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from urllib.parse import parse_qsl, quote, urlsplit

from refrain.acting.verify.answers import signs_of
from refrain.acting.verify.messages import counts_none, new_messages
from refrain.acting.writes.requests import READING_METHODS, can_be_held_back
from refrain.flow import template
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Evidence, Role, Sent, Step
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import DESKTOP
from refrain.recorder.entry import Entry
from refrain.recorder.passes.expectations import own_writes
from refrain.surfaces.observation import Cause, Request, value_digest
from refrain.targeting.exact import SEPARATOR

_MOST_SENT = 40  # kinds of request for one step
_ACTS_ON_SELECTION = re.compile(r"(\w+\+)*(Enter|Delete|F2)|Control\+[cx]")


def with_outcome(
    evidence: Evidence,
    entry: Entry,
    step: Step,
    generaliser: Generaliser,
    entered: Mapping[str, bool],
    earlier: Collection[Request],
) -> Evidence:
    """`entered` names the values so far, with True for a chosen one. `earlier` are the requests of the steps before."""
    observation = entry.observation
    if not observation.watched:
        return evidence
    writes = [] if entry.banner else own_writes(entry)
    # A step that sent no input still has the observation of the one before.
    others = [
        each for each in observation.requests if each.method not in READING_METHODS and each not in (*writes, *earlier)
    ]
    sent = [
        *_merged([_write(each, entry, step, generaliser, entered) for each in writes]),
        *(
            _other(each, entry, generaliser)
            for each in others
            if each.cause is not Cause.EARLIER or each not in entry.writes
        ),
    ]
    acts = bool(step.effect or writes)
    selection = _selection(entry, generaliser)
    traits = {
        "selection": bool(selection),  # its `choice` is how the status bar named what the key acted on
        "watched": True,  # all its channels were, so it sent nothing but what is listed
        "opener": entry.opener,  # it only opened the confirmation of something irreversible
        "signed-in": entry.setup and entry.sends_password and not observation.asks_password,
        "modal": (acts or entry.step.on == DESKTOP) and bool(observation.modals),  # a dialog opened
        "notice": bool(observation.notices),  # an application answered, in a message box or by a dialog's label
        "none": any(map(counts_none, observation.notices)),  # and its count was 0
        "asks": acts and bool(observation.dialog),  # so did a confirm() or a prompt()
        "keeps": observation.kept_values,  # the controls showed afterwards what steps had set
        **dict.fromkeys(observation.widget_traits, True),
        "invalid": acts and bool(observation.flagged),  # a field was marked as invalid
        "file": entry.got_a_file,
        "saves": acts and bool(observation.saved_file),  # the application wrote the file that its dialog named
    }
    # What the page did counts where it said nothing: see `acting/verify/answers.py`.
    says_nothing = not any((each.text or each.heading) and not each.gone for each in step.expects)
    signs = sorted(signs_of(entry.element, observation)) if writes and says_nothing and not entry.setup else []
    errors = [*evidence.errors.split(SEPARATOR), *(_alerts(entry, step, generaliser) if acts else ())]
    return replace(
        evidence,
        traits=" ".join([*evidence.traits.split(), *(trait for trait, has in traits.items() if has), *signs]),
        errors=SEPARATOR.join(dict.fromkeys(filter(None, errors))),
        choice=selection or evidence.choice,
        sent=tuple(dict.fromkeys(sent))[:_MOST_SENT],
    )


def _selection(entry: Entry, generaliser: Generaliser) -> str:
    """The value that the status bar showed before a key acted on an unseen selection, with the marks around it."""
    if entry.step.on != DESKTOP or entry.element or entry.verb != "press":
        return ""
    if not _ACTS_ON_SELECTION.fullmatch(entry.step.values[0]):
        return ""
    said = (template.join(generaliser.parameteriser.label(text)) for text in entry.observation.said_before)
    named = (re.search(r"""["'“„«「]?\{\{ \w+ \}\}["'”“»」]?""", text) for text in said)
    return next((found[0] for found in named if found), "")


def _write(request: Request, entry: Entry, step: Step, generaliser: Generaliser, entered: Mapping[str, bool]) -> Sent:
    values = generaliser.parameteriser.values
    # A choice that is sent in another spelling is a key, which says nothing of the other options' keys.
    carried = [
        name
        for name, is_chosen in sorted(entered.items())
        if name in values and value_digest(values[name]) in (request.quotes if is_chosen else request.carries)
    ]
    # A socket also brings news of other things, so only a reply that is all alike is taken for the answer.
    marks = request.answers[0].split() if len(request.answers) == 1 else []
    if step.target and template.names(step.target.name):  # the run's values choose the button, and so the answer
        marks = [mark for mark in marks if not re.search("=(?!ok$|success$|0$)", mark)]
    marks = [mark for mark in marks if mark != "[]" and not _holds_data(mark, generaliser)]
    has_status = bool(request.status) and not request.raced
    return Sent(
        Role.WRITE,
        _request(request, generaliser),
        _call(request, generaliser),
        " ".join(re.sub("[% ]", lambda found: quote(found[0]), name) for name in carried),
        f"{request.status // 100}xx" if has_status else "",
        " ".join(marks) if has_status else "",
        _leads_to(entry, generaliser) if request.redirected and request.document and not entry.setup else "",
    )


def _merged(writes: list[Sent]) -> list[Sent]:
    """Of several writes of one kind, such as messages over one socket, the one that carried most stands for all."""
    ordered = sorted(writes, key=lambda each: len(each.carries))
    return list({(each.request, each.call): each for each in ordered}.values())


def _other(request: Request, entry: Entry, generaliser: Generaliser) -> Sent:
    role = Role.ASIDE if entry.banner or can_be_held_back(request) else Role.READ
    return Sent(role, _request(request, generaliser), _call(request, generaliser))


def _request(request: Request, generaliser: Generaliser) -> str:
    return f"{request.method} {_path(request.url, generaliser)}"


def _path(url: str, generaliser: Generaliser) -> str:
    segments = generaliser.address(url.partition("#")[0]).split("/")
    return "/".join("*" if "{{" in each or "\\" in each else each for each in segments)


def _call(request: Request, generaliser: Generaliser) -> str:
    """A call that the run's values choose, as `action=approved` may be, is any call."""
    return "*" if _holds_data(request.call, generaliser) else request.call


def _holds_data(text: str, generaliser: Generaliser) -> bool:
    words = {word.casefold() for word in re.split(r"[\s./=!]+", text)}
    known = (*generaliser.parameteriser.values.values(), *generaliser.data)
    return "[secret:" in text or any(value.casefold() in words for value in known if len(value) > 2)


def _leads_to(entry: Entry, generaliser: Generaliser) -> str:
    observation = entry.observation
    if observation.frame_page or observation.tab != observation.tab_before:
        return ""
    before, after = (
        {key for key, _ in parse_qsl(urlsplit(url).query, True)}
        for url in (observation.url_before, observation.page.url)
    )
    keys = sorted(key for key in after - before if re.fullmatch(r"[A-Za-z_-]{1,20}", key))
    path = _path(observation.page.url, generaliser)
    return f"{path}?{'&'.join(keys)}" if keys else path


def _alerts(entry: Entry, step: Step, generaliser: Generaliser) -> list[str]:
    """The alerts that came with success, and that no expectation has."""
    values = generaliser.parameteriser.values
    expected = [
        Pattern.render(each.text, values)
        for each in step.expects
        if each.text and set(template.names(each.text)) <= set(values)
    ]
    alerts = [each.text for each in new_messages(entry.observation) if each.tone == "alert" or each.warns]
    return [generaliser.message(text) for text in alerts if not any(pattern.is_in(text) for pattern in expected)]
