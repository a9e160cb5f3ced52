"""What a step changed, as its command reports it, so that the next step needs no snapshot."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from refrain.acting.result import StepResult
from refrain.acting.verify.messages import is_error
from refrain.errors import RefrainError
from refrain.flow.model import Step
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.session.view import CHANGE_BYTES, View
from refrain.surfaces.observation import Observation
from refrain.surfaces.protocol import Surface

Data = dict[str, Any]
_MOST_MESSAGES = 20


async def summarise(step: Step, result: StepResult, surface: Surface, view: View, lexicon: Lexicon) -> Data:
    data: Data = {"verb": step.verb, "target": str(result.element or ""), "notes": list(result.notes)}
    data["manner"] = step.spec.manner(step.options)
    observation = result.observation
    if observation and not step.has(Trait.LOOKS):
        new_page = observation.navigated or observation.tab != observation.tab_before or step.verb == "open"
        data |= _where(observation, new_page=new_page)
        data["writes"] = [f"{write.what} {write.http_status or ''}".strip() for write in result.writes]
        data |= _said(observation, lexicon, new_page=new_page)
        whole = new_page or step.verb == "hover"  # a style sheet shows a menu without changing the page
        if (observation.changed or whole) and not (observation.dialog or observation.exited):
            with suppress(RefrainError):  # the step is done, whatever has become of the page since
                outline = await surface.outline(budget=3 * CHANGE_BYTES, interactive=True, changed=not whole)
                data["changes"] = view.changes(outline, new_page=new_page)
    data = {name: value for name, value in data.items() if value}
    if observation and observation.exited:
        data["exited"] = True
    if step.verb == "download":
        data["path"] = result.value
    elif step.has(Trait.GIVES_VALUE) and not (step.verb == "clipboard" and step.values):
        data["value"] = result.value
    return data


def _where(observation: Observation, *, new_page: bool) -> Data:
    page = observation.page
    if page.url.startswith("app:"):
        return {"window": page.heading if new_page else ""}
    return {
        "url": page.url if new_page or page.url != observation.url_before else "",
        "tab": observation.tab if observation.tab != observation.tab_before else 0,
    }


def _said(observation: Observation, lexicon: Lexicon, *, new_page: bool) -> Data:
    fresh = [message for message in observation.messages if message.fresh and not message.in_row]
    fresh = [message for message in fresh if message.tone != "text" or not new_page][:_MOST_MESSAGES]
    drawn = [message.text for message in fresh if message.tone == "drawn" and not is_error(message, lexicon)]
    fresh = [message for message in fresh if message.text not in drawn]
    errors = dict.fromkeys(message.text for message in fresh if is_error(message, lexicon))
    return {
        "alerts": list(observation.alerts),
        "errors": list(errors),
        "drawn": drawn,
        "messages": list(dict.fromkeys(message.text for message in fresh if message.text not in errors)),
        "dialog": vars(observation.dialog) if observation.dialog else None,
    }
