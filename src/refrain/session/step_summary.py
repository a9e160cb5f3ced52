"""What a step changed, as its command reports it, so that the next step needs no snapshot."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from refrain.acting.result import StepResult
from refrain.acting.verify.messages import is_error
from refrain.errors import RefrainError
from refrain.flow.model import Step
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.session.view import CHANGE_BYTES, View
from refrain.surfaces.observation import Message, Observation
from refrain.surfaces.protocol import Surface

Data = dict[str, Any]
_MOST_MESSAGES = 20
_BUDGET = 3 * CHANGE_BYTES  # of an outline, of which much may be known already
_MARKUP = re.compile(r"(?m)^ *- \w+|\[.*?\]")  # the roles, states and refs in a snapshot


async def summarise(
    step: Step, result: StepResult, surface: Surface, view: View, lexicon: Lexicon, *, more_follow: bool = False
) -> Data:
    data: Data = {"verb": step.verb, "target": str(result.element or ""), "notes": list(result.notes)}
    data["manner"] = step.spec.manner(step.options)
    observation = result.observation
    if observation and not step.has(Trait.LOOKS):
        new_page = observation.navigated or observation.tab != observation.tab_before or step.verb == "open"
        data |= _where(observation, surface, new_page=new_page)
        data["writes"] = [f"{write.what} {write.http_status or ''}".strip() for write in result.writes]
        moved = new_page or observation.page.url != observation.url_before
        is_hover = step.verb == "hover"  # a style sheet shows a menu without changing the page
        if (observation.changed or moved or is_hover) and not (observation.dialog or observation.exited):
            with suppress(RefrainError):  # the step is done, whatever has become of the page since
                if moved and more_follow and not surface.capabilities.windows:  # a new window may be a warning
                    view.pass_over(await surface.outline(budget=_BUDGET, interactive=True))
                    data["heading"] = observation.page.heading if result.writes else ""  # it may say how they went
                else:
                    data["changes"] = await changes_of(surface, view, new_page=moved, whole=is_hover)
        if step.verb == "select":  # what came and went was the list's own, such as "Type 2 more letters"
            observation = replace(observation, messages=tuple(each for each in observation.messages if not each.gone))
        data |= said(observation, lexicon, new_page=new_page, printed=data.get("changes", ""))
    data = {name: value for name, value in data.items() if value}
    if observation and observation.exited:
        data["exited"] = True
    if step.verb in ("download", "pdf"):
        data["path"] = result.value[0] if isinstance(result.value, list) else result.value
    if step.into or (step.has(Trait.GIVES_VALUE) and not (step.verb in ("clipboard", "download") and step.values)):
        data["value"] = result.value
    return data


async def changes_of(surface: Surface, view: View, *, new_page: bool, whole: bool = False) -> str:
    outline = await surface.outline(budget=_BUDGET, interactive=True, changed=not (new_page or whole))
    return view.changes(outline, new_page=new_page)


def _where(observation: Observation, surface: Surface, *, new_page: bool) -> Data:
    page = observation.page
    if surface.capabilities.windows:
        return {"window": page.heading if new_page else ""}
    url = page.url if new_page or page.url != observation.url_before else ""
    return {
        "url": url,
        "url_path": _on_the_same_site(url, observation.url_before),
        "tab": observation.tab if observation.tab != observation.tab_before else 0,
    }


def _on_the_same_site(url: str, before: str) -> str:
    """Gives the address as `goto` takes it from the page before, or "" if it is another site's."""
    site = re.match(r"https?://[^/]+(?=/(?!/))", url)
    return url[site.end() :] if site and before.startswith(f"{site[0]}/") else ""


def said(observation: Observation, lexicon: Lexicon, *, new_page: bool, printed: str) -> Data:
    """Sorts what the step made the page say. `printed` is the rest of the summary, whose words are not repeated."""
    fresh = [message for message in observation.messages if message.fresh]
    fresh = [message for message in fresh if not message.in_row or (message.tone == "error" and not new_page)]
    fresh = [message for message in fresh if not (new_page and (message.tone == "text" or message.is_label))]
    errors = list(dict.fromkeys(message.text for message in fresh if is_error(message, lexicon)))
    rest = [message for message in fresh if message.text not in errors and not _was_progress(message)]
    rest = [message for message in rest if message.tone or f'button "{message.text}"' not in printed]
    news = list(dict.fromkeys(message.text for message in rest if _is_marked(message)))
    names = _letters(_MARKUP.sub("", printed))
    plain = [message.text for message in rest if message.text not in news and _letters(message.text) not in names]
    plain = list(dict.fromkeys(plain))[:_MOST_MESSAGES]
    told = [*news[:_MOST_MESSAGES], *plain]
    return {
        "alerts": list(observation.alerts),
        "errors": errors,
        "drawn": plain,
        "messages": list(dict.fromkeys(each.text for each in rest if each.tone != "drawn" and each.text in told)),
        "dialog": vars(observation.dialog) if observation.dialog else None,
    }


def _is_marked(message: Message) -> bool:
    """Whether the page marks it as news. A box that only has a message's class may hold any text."""
    return message.tone not in ("text", "drawn") and bool(message.tone or message.live or message.warns)


def _was_progress(message: Message) -> bool:
    return message.gone and message.text.endswith(("...", "…"))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())
