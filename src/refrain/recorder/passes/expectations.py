"""Derives a step's expectations from what it was seen to cause. A replay waits for them and checks them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from refrain.acting.verify.checks import has_heading
from refrain.acting.verify.messages import is_error, new_messages, trails_off
from refrain.acting.writes.names import says_analytics, says_bookkeeping
from refrain.flow import template
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Effect, Expect
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import DESKTOP, Trait
from refrain.lexicon import Lexicon
from refrain.lexicon.text import is_a_sentence, path_words
from refrain.recorder.entry import Entry
from refrain.surfaces.observation import ROUTING_KEYS, Cause, Message, Request

_FEW_LINES = 3
_NAME = re.compile(r"\b[A-ZÀ-Þ][\w'’&.-]*\w(?: (?:& )?[A-ZÀ-Þ][\w'’&.-]*\w)*")


def effect_of(entry: Entry) -> Effect | None:
    if entry.risk:
        return Effect.IRREVERSIBLE
    return Effect.WRITE if own_writes(entry) and not (entry.setup or entry.banner) else entry.effect


def own_writes(entry: Entry) -> list[Request]:
    """Gives the writes that a step sent. Only if it sent none do those of the page that it led to count."""
    own = [write for write in entry.writes if write.cause in (Cause.DIRECT, Cause.INDIRECT, Cause.BACKGROUND)]
    if entry.setup:  # what follows the sign-in's own request is the loading of the page behind it
        own = [write for write in own if write is own[0] or write.document]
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
    writes = own_writes(entry)
    is_evident = entry.has(Trait.SELF_EVIDENT) and not (entry.verb == "goto" and writes)
    if entry.banner or entry.observation.dialog or entry.has(Trait.LOOKS) or is_evident:
        return ()
    expects = [_request(each, generaliser) for each in _needed(writes) if _is_told_by_its_address(each, entry)]
    url = _new_address(entry, generaliser, typed if writes else ())
    if url.strip("/*") or url == "/":
        expects.append(Expect(url=url))
    if dialog := _closed_dialog(entry, generaliser):
        expects.append(Expect(heading=dialog, gone=True))

    may_confirm = writes or entry.effect is Effect.WRITE or (last and entry.has(Trait.ACTIVATES))
    about = (
        replace(generaliser, data=(*generaliser.data, *_names_of_record(entry, lexicon)))
        if page_varies
        else generaliser
    )
    messages = _messages(entry, about, lexicon, typed, wrote=bool(writes)) if may_confirm else []
    messages += _unless_covered(_notices(entry, lexicon), messages, about)
    messages = messages or _drawn_message(entry, generaliser, lexicon, page_varies=page_varies)
    expects += [Expect(text=text) for text in messages[-2:]]

    if not messages and (shown := _new_heading(entry, lexicon)):
        heading = generaliser.heading(shown, numbers=page_varies or bool(writes))
        if _is_worth_checking(heading, url, lexicon, page_varies=page_varies, wrote=bool(writes)):
            expects.append(Expect(heading=heading))
    if last and not expects:
        expects += [_request(each, generaliser) for each in _job_done_by_get(entry)]
    return tuple(each for each in dict.fromkeys(expects) if _proves_something(each, entry, generaliser))


def _needed(writes: list[Request]) -> list[Request]:
    """Beside the job's own write, a page may save a preference, a draft or a checkpoint, and perhaps only once."""
    job = [each for each in writes if each.document or not says_bookkeeping(each)]
    carried = {value for each in job for value in each.carries}
    leading = writes[:1] if not carried else []
    return [each for each in writes if each in job or each in leading or set(each.carries) - carried]


def _is_told_by_its_address(write: Request, entry: Entry) -> bool:
    """Where reads go to the same address, only the evidence can tell the write from them."""
    reads = (each for each in entry.observation.requests if each not in entry.writes and each.method == write.method)
    is_shared = any(each.url == write.url and each.call != write.call for each in reads)
    return not (write.is_message or write.cause is Cause.ARRIVAL or is_shared)


def _proves_something(expect: Expect, entry: Entry, generaliser: Generaliser) -> bool:
    """It does not if it would fit anything, or held before its step."""
    if expect.request:
        address = expect.request.partition(" ")[2]
        return address == "/" or bool(re.search(r"[^/*?]", address))
    if expect.url:
        return not _as_recorded(expect.url, generaliser).matches_url(entry.observation.url_before)
    if expect.heading and not expect.gone and entry.element:
        return not any(map(_as_recorded(expect.heading, generaliser).is_all_of, entry.element.page.headings))
    return not (expect.text and _was_shown_before(expect.text, entry, generaliser))


def _was_shown_before(text: str, entry: Entry, generaliser: Generaliser) -> bool:
    """A message box that says the same again is news, and a replay tells that from the box of an earlier step."""
    observation, pattern = entry.observation, _as_recorded(text, generaliser)
    boxes = " ".join(observation.said_before)
    return any(pattern.is_in(line) and not (boxes and pattern.is_in(boxes)) for line in observation.shown_before)


def _as_recorded(written: str, generaliser: Generaliser) -> Pattern:
    values = generaliser.parameteriser.values
    return Pattern.render(written, dict.fromkeys(template.names(written), "") | values)


def _request(request: Request, generaliser: Generaliser) -> Expect:
    # A request that is sent as its page leaves may or may not be answered in time.
    status = f"{request.status // 100}xx" if request.status and not request.raced else ""
    # Another site's host may differ where the flow runs, and --base-url does not move its paths.
    address = ("" if request.own_site else "*") + generaliser.address(request.url.partition("#")[0])
    query = dict(parse_qsl(urlsplit(request.url).query))
    routes = [f"{key}={query[key]}" for key in ROUTING_KEYS if re.fullmatch(r"[A-Za-z_/.-]{1,40}", query.get(key, ""))]
    route = next((f"?*{each}*" for each in routes if not generaliser.parameteriser.mentions(each)), "")
    return Expect(request=f"{request.method} {address}{route}", status=status)


def _job_done_by_get(entry: Entry) -> list[Request]:
    """Some sites do the job itself by GET, so a button's first request stands in for a write."""
    if entry.verb != "click" or entry.element is None or entry.element.role != "button":
        return []
    requests = entry.observation.requests
    sent = [
        each
        for each in requests
        if each.cause is Cause.DIRECT and each.own_site and each.method == "GET" and not each.document
    ]
    return [each for each in sent[:1] if 0 < each.status < 400 and not says_analytics(each)]


def _new_address(entry: Entry, generaliser: Generaliser, typed: Collection[str]) -> str:
    observation = entry.observation
    before, after = observation.url_before, observation.page.url
    same_path = generaliser.address(before) == generaliser.address(after)
    stayed = same_path and urlsplit(before).netloc == urlsplit(after).netloc
    if stayed or observation.tab < observation.tab_before or not after.startswith("http"):
        return ""
    return generaliser.address(after, made_from=typed)


def _closed_dialog(entry: Entry, generaliser: Generaliser) -> str:
    """Gives a pattern for the title of the desktop dialog that the step closed, which fits nothing that was left.

    "Step * of *" would also fit the page that follows "Step 1 of 3", so there the numbers stay.
    """
    title = entry.element.dialog if entry.element and entry.step.on == DESKTOP and entry.has(Trait.ACTIVATES) else ""
    if title in ("", "(untitled)"):
        return ""
    patterns = filter(None, (generaliser.heading(title, numbers=True), generaliser.literal(title)))
    held = (each for each in patterns if not has_heading(entry.observation, _as_recorded(each, generaliser), gone=True))
    return next(held, "")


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


def _is_worth_checking(heading: str, url: str, lexicon: Lexicon, *, page_varies: bool, wrote: bool) -> bool:
    """A heading is checked if it holds a value, or if it will be the same each time and says more than the address."""
    if "{{" in heading:
        return True
    vague_url = url.rstrip("/").endswith("*")  # it would also fit a page that refuses the step
    if "*" in heading:  # the words beside a record's number may be its own, as "Bug" is in "Bug #7" at /issues/7
        senses = lexicon.meanings.senses
        is_of_the_site = wrote or bool(set(senses(heading)) & set(senses(path_words(url))))
    else:
        is_of_the_site = lexicon.meanings.is_generic(heading)
    steady = not page_varies or (vague_url and is_of_the_site)
    return bool(heading) and steady and (vague_url or not url)


def _confirms(text: str, lexicon: Lexicon) -> bool:
    return bool(lexicon.find("success", text) or lexicon.find("done", text))


def _names_of_record(entry: Entry, lexicon: Lexicon) -> list[str]:
    """The proper names that a message takes from the page of the record, such as "Acme Ltd" in "Acme Ltd was saved"."""
    if entry.element is None:
        return []
    page = entry.element.page
    shown = " | ".join((*page.headings, *(each.text for each in (*page.facts, *entry.element.cells))))
    found = (name for each in new_messages(entry.observation) for name in _NAME.finditer(each.text))
    names = (name[0] for name in found if name.start() or " " in name[0])  # any sentence starts with a capital
    return [name for name in names if name in shown and not (_confirms(name, lexicon) or lexicon.find("states", name))]


def _is_aside(text: str, lexicon: Lexicon) -> bool:
    """A tip, an offer or a question may come at any moment, or only once."""
    is_a_tip = lexicon.find("welcome", text) or lexicon.find("banner", text) or re.match(r"(?i)(tip|hint)\W*:", text)
    return bool(is_a_tip or re.search("[?？]", text)) and not _confirms(text, lexicon)


def _notices(entry: Entry, lexicon: Lexicon) -> list[str]:
    """An application may report success and refusal in the same box with one button, so its words are the evidence."""
    observation = entry.observation
    boxes = observation.modals if entry.step.on == DESKTOP else ()
    alerts = [each.text for each in _fresh_messages(entry, lexicon) if each.tone == "alert" and each.text in boxes]
    # A label counts only after a write, and not if it gives a value, as in "Holder: Ada".
    has_written = entry.effect is Effect.WRITE or bool(entry.risk)
    answers = (each for each in observation.notices if each in boxes or (has_written and not re.search("[:：]", each)))
    lasting = (each for each in answers if not (each.endswith(("…", "...")) or _is_aside(each, lexicon)))
    return list(dict.fromkeys((*alerts, *lasting)))


def _unless_covered(texts: list[str], patterns: list[str], generaliser: Generaliser) -> list[str]:
    """Gives a pattern for each text that none of these patterns is about already."""
    known = [_as_recorded(each, generaliser) for each in patterns]
    new = (text for text in texts if not any(each.is_in(text) for each in known))
    return list(filter(None, map(generaliser.message, new)))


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


def _messages(
    entry: Entry, generaliser: Generaliser, lexicon: Lexicon, typed: Collection[str], *, wrote: bool
) -> list[str]:
    """Gives a pattern for each new message that says that the step has worked, from the surest kind that there is."""
    for texts in _candidates(entry, generaliser, lexicon, typed, wrote=wrote):
        patterns = [generaliser.message(_confirming_part(text, generaliser, lexicon)) for text in texts]
        if new := [
            each for each in dict.fromkeys(patterns) if each and not _was_shown_before(each, entry, generaliser)
        ]:
            return new
    return []


def _candidates(
    entry: Entry, generaliser: Generaliser, lexicon: Lexicon, typed: Collection[str], *, wrote: bool
) -> Iterator[list[str]]:
    observation, parameteriser = entry.observation, generaliser.parameteriser
    same_page = not observation.navigated
    fresh = [
        each
        for each in _fresh_messages(entry, lexicon)
        if each.tone == "success" or parameteriser.mentions(each.text) or not _is_aside(each.text, lexicon)
    ]
    boxed = [each for each in fresh if each.tone != "text"]
    unboxed = [each.text for each in fresh if each.tone == "text"]

    # A new page is full of boxes that only look like messages, so there one must say that something worked.
    # The same goes for an application, whose status bar also tells where the caret is.
    yield [each.text for each in boxed if each.tone == "success" or _confirms(each.text, lexicon)]
    # Widgets tell screen readers of themselves, as in "5 options available", whenever they are drawn anew.
    boxed = [each for each in boxed if not each.is_unseen]
    if same_page and entry.step.on != DESKTOP:
        news = [each for each in boxed if each.tone == "alert" or each.live]
        yield [each.text for each in news if parameteriser.mentions(each.text) and not each.gone]
        yield [each.text for each in news if not each.gone] or [each.text for each in news]
    yield [text for text in unboxed if (same_page or is_a_sentence(text)) and _confirms(text, lexicon)][:1]

    # In a language that the lexicon does not know, a confirmation is the little that is new on a page like the last.
    form_is_back = (
        entry.element is not None and bool(entry.element.form) and entry.element.form_fields in observation.forms
    )
    few = [each.text for each in boxed if not each.gone] + unboxed
    if wrote and not entry.setup:
        yield [each.text for each in boxed if each.live and is_a_sentence(each.text)][:1]
        if len(few) <= _FEW_LINES and (same_page or form_is_back or not observation.forms):
            yield [text for text in few if is_a_sentence(text)][:1]
    if same_page:  # a value that was typed may have turned up, as a list's new item
        yield [
            parameteriser.values[name] for text in unboxed for name in parameteriser.names_in(text) if name in typed
        ][:1]
    if wrote and not entry.setup and (same_page or form_is_back) and len(few) == 1:
        yield [text for text in few if text != text.upper() or not text.isascii() if not re.search("[:：]", text)]
    if wrote and same_page and not any("=" in marks for each in entry.writes for marks in each.answers):
        rows = [each.text for each in observation.messages if each.in_row and each.tone == "text"]
        yield [
            parameteriser.values[name]
            for text in rows[:1]
            if len(rows) == 1
            for name in parameteriser.names_in(text)
            if name in typed
        ][:1]


def _fresh_messages(entry: Entry, lexicon: Lexicon) -> list[Message]:
    observation = entry.observation
    return [
        message
        for message in new_messages(observation)
        if not is_error(message, lexicon)
        and message.tone != "drawn"
        and not (lexicon.starts_with("progress", message.text) or trails_off(message))
        and (message.text not in observation.said_before or message.tone == "success" or not observation.navigated)
        and not (message.is_label and observation.navigated and not _may_be_its_doing(message, entry))
    ]


def _may_be_its_doing(label: Message, entry: Entry) -> bool:
    """A new page's badge is the record's state, which only a write can have changed."""
    return bool(entry.writes) and label.text not in entry.observation.said_before


def _confirming_part(text: str, generaliser: Generaliser, lexicon: Lexicon) -> str:
    """Cuts "Saved. Assigned to Maria" down to "Saved.", since the rest may differ next time."""
    sentences = re.split(r"(?<=[a-z]{2}[.!]) (?=[A-Z])|(?<=[。！])", text)
    kept = [each for each in sentences if _confirms(each, lexicon) or generaliser.parameteriser.mentions(each)]
    first, last = (kept[0], kept[-1]) if kept else (sentences[0], sentences[0])
    return text[text.index(first) : text.rindex(last) + len(last)]
