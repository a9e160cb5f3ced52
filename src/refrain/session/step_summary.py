"""What a step changed, told so that the next one needs no snapshot."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from refrain.acting.action import Outcome
from refrain.acting.verify.messages import is_error
from refrain.errors import RefrainError
from refrain.flow.model import Step
from refrain.lexicon import Lexicon
from refrain.session.view import CHANGE_BYTES, View
from refrain.surfaces.protocol import Surface


async def tell(step: Step, outcome: Outcome, surface: Surface, view: View, lexicon: Lexicon) -> dict[str, Any]:
    data: dict[str, Any] = {"verb": step.verb, "target": str(outcome.element or ""), "notes": outcome.notes}
    if (observation := outcome.observation) and step.verb != "get":
        new_page = observation.navigated or observation.tab != observation.tab_before or step.verb == "open"
        in_app = observation.page.url.startswith("app:")
        fresh = [message for message in observation.messages if message.fresh and not message.in_row]
        fresh = [message for message in fresh if message.tone != "text" or not new_page][:20]
        drawn = [message.text for message in fresh if message.tone == "drawn" and not is_error(message, lexicon)]
        fresh = [message for message in fresh if message.text not in drawn]
        errors = dict.fromkeys(message.text for message in fresh if is_error(message, lexicon))
        data |= {
            "url": observation.page.url
            if (new_page or observation.page.url != observation.url_before) and not in_app
            else "",
            "window": observation.page.heading if in_app and new_page else "",
            "tab": observation.tab if observation.tab != observation.tab_before and not in_app else 0,
            "writes": [f"{write.what} {write.status or ''}".strip() for write in outcome.writes],
            "alerts": list(observation.alerts),
            "errors": list(errors),
            "drawn": drawn,
            "messages": list(dict.fromkeys(message.text for message in fresh if message.text not in errors)),
            "dialog": vars(observation.dialog) if observation.dialog else None,
        }
        if not (observation.dialog or observation.exited) and (observation.changed or new_page or step.verb == "hover"):
            with suppress(RefrainError):  # the step is done, whatever has become of the page since
                whole = new_page or step.verb == "hover"  # a style sheet shows a menu without changing the page
                outline = await surface.outline(budget=3 * CHANGE_BYTES, interactive=True, changed=not whole)
                data["changes"] = view.changes(outline, new_page=new_page)
    data = {name: value for name, value in data.items() if value}
    if observation and observation.exited:
        data["exited"] = True
    if step.verb in ("get", "eval", "call", "download") or (step.verb == "clipboard" and not step.values):
        data["path" if step.verb == "download" else "value"] = outcome.value
    return data
