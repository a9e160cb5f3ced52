"""Derives a step's expectations from what it was seen to cause. A replay waits for them and checks them."""

from __future__ import annotations

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from refrain.acting.verify.messages import is_error, new_messages
from refrain.acting.writes import is_beacon
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Effect, Expect
from refrain.flow.verbs import DESKTOP, Trait
from refrain.lexicon import Lexicon
from refrain.recorder.entry import Entry
from refrain.surfaces.observation import Cause, Message, Request


def effect_of(entry: Entry) -> Effect | None:
    if entry.risk:
        return Effect.IRREVERSIBLE
    return Effect.WRITE if own_writes(entry) and not (entry.setup or entry.banner) else entry.effect


def own_writes(entry: Entry) -> list[Request]:
    """Gives the writes that a step sent. Only if it sent none do those of the page that it led to count."""
    own = [write for write in entry.writes if write.cause in (Cause.DIRECT, Cause.INDIRECT)]
    return own or [write for write in entry.writes if write.cause is Cause.ARRIVAL and write.status < 400]


def derive_expectations(
    entry: Entry, generaliser: Generaliser, lexicon: Lexicon, typed: Collection[str], *, last: bool, page_varies: bool
) -> tuple[Expect, ...]:
    """Gives the requests, address, messages and heading that show that the step has worked.

    `typed` names the values that went into fields, `last` says that this is the flow's last action, and `page_varies`
    that the page depends on the run's values.
    """
    if entry.observation.exited:
        return (Expect(exited=True),)
    if entry.banner or entry.observation.dialog or entry.has(Trait.LOOKS | Trait.SELF_EVIDENT):
        return ()
    writes = own_writes(entry)
    expects = [_request(write, generaliser) for write in writes if write.cause is not Cause.ARRIVAL]
    url = _new_address(entry, generaliser, typed if writes else ())
    if url.strip("/*") or url == "/":
        expects.append(Expect(url=url))
    if dialog := _closed_dialog(entry):
        expects.append(Expect(heading=generaliser.heading(dialog, numbers=True), gone=True))

    may_confirm = writes or entry.effect is Effect.WRITE or (last and entry.has(Trait.ACTIVATES))
    messages = _messages(entry, generaliser, lexicon) if may_confirm else []
    messages = messages or _drawn_message(entry, generaliser, lexicon, page_varies=page_varies)
    expects += [Expect(text=text) for text in messages[-2:]]

    if not messages and (shown := _new_heading(entry, lexicon)):
        heading = generaliser.heading(shown, numbers=page_varies or bool(writes))
        if _is_worth_checking(heading, url, lexicon, page_varies=page_varies):
            expects.append(Expect(heading=heading))
    if last and not expects:
        expects += [_request(each, generaliser) for each in _job_done_by_get(entry, lexicon)]
    return tuple(dict.fromkeys(expects))


def _request(request: Request, generaliser: Generaliser) -> Expect:
    # A request that is sent as its page leaves may or may not be answered in time.
    status = f"{request.status // 100}xx" if request.status and not request.raced else ""
    return Expect(request=f"{request.method} {generaliser.address(request.url)}", status=status)


def _job_done_by_get(entry: Entry, lexicon: Lexicon) -> list[Request]:
    """Some sites do the job itself by GET, so a button's first request stands in for a write."""
    if entry.verb != "click" or entry.element is None or entry.element.role != "button":
        return []
    requests = entry.observation.requests
    sent = [each for each in requests if each.cause is Cause.DIRECT and each.own_site and not each.document]
    return [each for each in sent[:1] if 0 < each.status < 400 and not is_beacon(each, lexicon)]


def _new_address(entry: Entry, generaliser: Generaliser, typed: Collection[str]) -> str:
    observation = entry.observation
    before, after = observation.url_before, observation.page.url
    same_path = generaliser.address(before) == generaliser.address(after)
    stayed = same_path and urlsplit(before).netloc == urlsplit(after).netloc
    if stayed or observation.tab < observation.tab_before or not after.startswith("http"):
        return ""
    return generaliser.address(after, made_from=typed)


def _closed_dialog(entry: Entry) -> str:
    """Gives the title of the desktop dialog that the step closed."""
    if entry.step.on != DESKTOP or not entry.has(Trait.ACTIVATES) or entry.element is None:
        return ""
    title = entry.element.dialog
    return "" if title in ("(untitled)", *entry.observation.page.headings) else title


def _new_heading(entry: Entry, lexicon: Lexicon) -> str:
    observation, element = entry.observation, entry.element
    if element is None or observation.tab < observation.tab_before:
        return ""
    if entry.step.on == DESKTOP and not entry.has(Trait.ACTIVATES):
        return ""  # what follows an edit in an application may be the effect of a later key
    in_a_frame = element.page.url != observation.url_before
    page = observation.frame_page or (None if in_a_frame else observation.page)
    if page is None or page.heading == element.page.heading or lexicon.is_exactly("asks", page.heading):
        return ""
    return page.heading


def _is_worth_checking(heading: str, url: str, lexicon: Lexicon, *, page_varies: bool) -> bool:
    """A heading is checked if it holds a value, or if it will be the same each time and says more than the address."""
    if "{{" in heading:
        return True
    vague_url = url.rstrip("/").endswith("*")  # it would also fit a page that refuses the step
    steady = not page_varies or (vague_url and ("*" in heading or lexicon.meanings.is_generic(heading)))
    return bool(heading) and steady and (vague_url or not url)


def _confirms(text: str, lexicon: Lexicon) -> bool:
    return bool(lexicon.find("success", text) or lexicon.find("done", text))


def _drawn_message(entry: Entry, generaliser: Generaliser, lexicon: Lexicon, *, page_varies: bool) -> list[str]:
    """Gives the one phrase, new on the screen, that best says that a step in pixels has worked."""
    new = [
        each.text for each in new_messages(entry.observation) if each.tone == "drawn" and not is_error(each, lexicon)
    ]
    worded = [text for text in new if len(re.findall(r"[^\W\d]", text)) > 1]
    worded = [text for text in worded if not lexicon.starts_with("progress", text)]
    confirming = [text for text in worded if _confirms(text, lexicon)]
    # Other text may be a record's data, which another run's values would change.
    steady = [text for text in worded if not page_varies or generaliser.parameteriser.mentions(text)]
    return list(filter(None, map(generaliser.message, confirming or steady)))[:1]


def _messages(entry: Entry, generaliser: Generaliser, lexicon: Lexicon) -> list[str]:
    """Gives a pattern for each new message that says that the step has worked."""
    navigated, parameteriser = entry.observation.navigated, generaliser.parameteriser
    fresh = _fresh_messages(entry, lexicon)
    boxed = [each for each in fresh if each.tone != "text"]
    unboxed = [each.text for each in fresh if each.tone == "text"]

    # A new page is full of boxes that only look like messages, so there one must say that something worked.
    # The same goes for an application, whose status bar also tells where the caret is.
    texts = [each.text for each in boxed if each.tone == "success" or _confirms(each.text, lexicon)]
    if not texts and not navigated and entry.step.on != DESKTOP:
        texts = [each.text for each in boxed if each.tone == "alert" or each.live]
    if not texts:
        sentences = [text for text in unboxed if not navigated or re.search(r"[.!。！]$", text)]
        texts = [text for text in sentences if _confirms(text, lexicon)][:1]
    patterns = [generaliser.message(_confirming_part(text, generaliser, lexicon)) for text in texts]
    if not patterns and not navigated:  # a value itself may have turned up, as a list's new item
        names = [name for text in unboxed for name in parameteriser.names_in(text)]
        patterns = [generaliser.message(parameteriser.values[name]) for name in names[:1]]
    return list(dict.fromkeys(filter(None, patterns)))


def _fresh_messages(entry: Entry, lexicon: Lexicon) -> list[Message]:
    observation = entry.observation
    return [
        message
        for message in new_messages(observation)
        if not is_error(message, lexicon)
        and message.tone != "drawn"
        and not lexicon.starts_with("progress", message.text)
        and (message.text not in observation.said_before or message.tone == "success" or not observation.navigated)
    ]


def _confirming_part(text: str, generaliser: Generaliser, lexicon: Lexicon) -> str:
    """Cuts "Saved. Assigned to Maria" down to "Saved.", since the rest may differ next time."""
    sentences = re.split(r"(?<=[a-z]{2}[.!]) (?=[A-Z])|(?<=[。！])", text)
    kept = [each for each in sentences if _confirms(each, lexicon) or generaliser.parameteriser.mentions(each)]
    first, last = (kept[0], kept[-1]) if kept else (sentences[0], sentences[0])
    return text[text.index(first) : text.rindex(last) + len(last)]
