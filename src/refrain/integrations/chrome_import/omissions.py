"""Says what a flow does without, where the step is still the same step. What would change the job is lost instead."""

from __future__ import annotations

from collections.abc import Iterator

from refrain.integrations.chrome_import.schema import Json, unknown_keys
from refrain.lexicon.text import shorten
from refrain.settings import STEP_TIMEOUT


def of_recording(recording: Json) -> Iterator[str]:
    yield from _of_either(recording, is_step=False)


def of_step(step: Json) -> Iterator[str]:
    yield from _of_either(step, is_step=True)
    if any(event.get("title") for event in step.get("assertedEvents", ())):
        yield "the page's title is not checked"
    match step["type"]:
        case "emulateNetworkConditions":
            yield "the network is not slowed down"
        case "close":
            yield "the tab is left open"
        case "keyDown" if not step.get("key"):
            yield "a key that has no name, as autofill sends, is not pressed"
        case "setViewport":
            if step["isMobile"] or step["hasTouch"]:
                yield "no phone or touch screen is emulated"
            if step["deviceScaleFactor"] not in (0, 1):
                yield "the screen's scale stays 1"
        case "click" | "doubleClick":
            if step.get("deviceType") in ("pen", "touch"):
                yield f"the mouse clicks, and not a {'finger' if step['deviceType'] == 'touch' else 'pen'}"
            if step.get("duration", 0) > 350:  # the Recorder's own threshold
                yield "the button is released at once"


def _of_either(value: Json, *, is_step: bool) -> Iterator[str]:
    if 0 < value.get("timeout", 0) < STEP_TIMEOUT * 1000:
        yield f"a time-out under {STEP_TIMEOUT:g} seconds is not kept; give one with `replay --timeout`"
    for key in unknown_keys(value, is_step=is_step):
        yield f'"{shorten(key, 40)}" is not in the Recorder\'s format, and is passed over as Chrome does'
