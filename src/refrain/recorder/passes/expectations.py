"""Mines what a step really caused, which is what a replay waits for and checks."""

from __future__ import annotations

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from refrain.acting.verify.messages import is_error, said
from refrain.acting.verify.writes import is_beacon
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Effect, Expect
from refrain.flow.template import Expression
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.recorder.entry import Entry
from refrain.surfaces.observation import Cause, Request


def effect_of(entry: Entry) -> Effect | None:
    if entry.risk:
        return Effect.IRREVERSIBLE
    return Effect.WRITE if own_writes(entry) and not (entry.setup or entry.banner) else entry.effect


def own_writes(entry: Entry) -> list[Request]:
    """What the page that a step led to sends for itself counts only if the step sent nothing."""
    own = [write for write in entry.writes if write.cause in (Cause.DIRECT, Cause.INDIRECT)]
    return own or [write for write in entry.writes if write.cause is Cause.ARRIVAL and write.status < 400]


def mine(
    entry: Entry, general: Generaliser, lexicon: Lexicon, typed: Collection[str], *, last: bool, varies: bool
) -> tuple[Expect, ...]:
    """`typed` names the values that went into fields. `varies` says that the page depends on this run's values."""
    observation, writes = entry.observation, own_writes(entry)
    if observation.exited:
        return (Expect(exited=True),)
    if (
        entry.banner
        or observation.dialog
        or entry.verb in ("open", "goto", "tab", "get", "expect", "wait", "call", "close", "window")
    ):
        return ()
    expects = [_request(write, general) for write in writes if write.cause is not Cause.ARRIVAL]
    url = _new_address(entry, general, typed if writes else ())
    expects += [Expect(url=url)] if url.strip("/*") or url == "/" else []
    if (
        entry.step.on == "desktop"
        and entry.has(Trait.ACTIVATES)
        and entry.element
        and entry.element.dialog not in ("", "(untitled)", *observation.page.headings)
    ):
        expects.append(Expect(heading=general.heading(entry.element.dialog, numbers=True), gone=True))
    wrote = writes or entry.effect is Effect.WRITE
    messages = _messages(entry, general, lexicon) if wrote or (last and entry.has(Trait.ACTIVATES)) else []
    messages = messages or _drawn(entry, general, lexicon, varies=varies)
    expects += [Expect(text=text) for text in messages[-2:]]
    edits_an_application = entry.step.on == "desktop" and not entry.has(
        Trait.ACTIVATES
    )  # its effects may be a later key's
    if not (messages or edits_an_application) and (shown := _new_heading(entry, lexicon)):
        heading = general.heading(shown, numbers=varies or bool(writes))
        # An address that ends in a wildcard would also fit the page that says no.
        vague = url.rstrip("/").endswith("*")
        steady = not varies or (vague and ("*" in heading or lexicon.meanings.is_generic(heading)))
        if "{{" in heading or (heading and steady and (vague or not url)):
            expects.append(Expect(heading=heading))
    if last and not expects and entry.verb == "click" and entry.element and entry.element.role == "button":
        # Some sites do the job itself by GET.
        asked = [
            each for each in observation.requests if each.cause is Cause.DIRECT and each.own_site and not each.document
        ]
        expects += [
            _request(each, general) for each in asked[:1] if 0 < each.status < 400 and not is_beacon(each, lexicon)
        ]
    return tuple(dict.fromkeys(expects))


def _drawn(entry: Entry, general: Generaliser, lexicon: Lexicon, *, varies: bool) -> list[str]:
    """The one phrase, new on the screen, that best says that a step in pixels has worked."""
    new = [each.text for each in said(entry.observation) if each.tone == "drawn" and not is_error(each, lexicon)]
    worded = [
        text for text in new if len(re.findall(r"[^\W\d]", text)) > 1 and not lexicon.starts_with("progress", text)
    ]
    telling = [text for text in worded if lexicon.find("success", text) or lexicon.find("done", text)]
    # Other text may be a record's data, which another run's values would change.
    steady = [text for text in worded if not varies or general.parameteriser.mentions(text)]
    return list(filter(None, map(general.message, telling or steady)))[:1]


def _new_address(entry: Entry, general: Generaliser, typed: Collection[str]) -> str:
    observation = entry.observation
    before, after = observation.url_before, observation.page.url
    stayed = general.address(before) == general.address(after) and urlsplit(before).netloc == urlsplit(after).netloc
    if stayed or observation.tab < observation.tab_before or not after.startswith("http"):
        return ""
    return general.address(after, made_from=typed)


def _new_heading(entry: Entry, lexicon: Lexicon) -> str:
    observation, element = entry.observation, entry.element
    if element is None or observation.tab < observation.tab_before:
        return ""
    in_a_frame = element.page.url != observation.url_before
    page = observation.frame_page or (None if in_a_frame else observation.page)
    is_new = page and page.heading != element.page.heading and not lexicon.is_exactly("asks", page.heading)
    return page.heading if page and is_new else ""


def _request(request: Request, general: Generaliser) -> Expect:
    # Sent as its page leaves, a request may or may not be answered in time.
    status = f"{request.status // 100}xx" if request.status and not request.raced else ""
    return Expect(request=f"{request.method} {general.address(request.url)}", status=status)


def _messages(entry: Entry, general: Generaliser, lexicon: Lexicon) -> list[str]:
    observation = entry.observation
    fresh = [
        message
        for message in said(observation)
        if not is_error(message, lexicon)
        and message.tone != "drawn"
        and not lexicon.starts_with("progress", message.text)
        and (message.text not in observation.said_before or message.tone == "success" or not observation.navigated)
    ]
    boxed, plain = ([each for each in fresh if (each.tone == "text") is kind] for kind in (False, True))

    def telling(text: str) -> bool:
        return bool(lexicon.find("success", text) or lexicon.find("done", text))

    # A new page is full of boxes that only look like messages; there, one must say that something worked.
    texts = [each.text for each in boxed if each.tone == "success" or telling(each.text)]
    is_news = not observation.navigated and entry.step.on != "desktop"  # a status bar also tells where the caret is
    texts = texts or [each.text for each in boxed if is_news and (each.tone == "alert" or each.live)]
    sentences = [
        each.text
        for each in plain
        if telling(each.text) and (not observation.navigated or re.search(r"[.!。！]$", each.text))
    ]
    patterns = []
    for text in texts or sentences[:1]:
        # What follows the confirmation ("Saved. Assigned to Maria") is the site's own affair.
        parts = re.split(r"(?<=[a-z]{2}[.!]) (?=[A-Z])|(?<=[。！])", text)
        kept = [at for at, part in enumerate(parts) if telling(part) or general.parameteriser.mentions(part)] or [0]
        patterns.append(
            general.message(text[text.index(parts[kept[0]]) : text.rindex(parts[kept[-1]]) + len(parts[kept[-1]])])
        )
    if not patterns and not observation.navigated:  # the value itself has turned up, as a list's new item
        names = [
            part for each in plain for part in general.parameteriser.label(each.text) if isinstance(part, Expression)
        ]
        patterns = [general.message(general.parameteriser.values[name.source]) for name in names[:1]]
    return list(dict.fromkeys(filter(None, patterns)))
