"""Times one-time codes: a site takes each only once, and only during its period (RFC 6238, section 5.2)."""

from __future__ import annotations

import asyncio
import hashlib
import time
from contextlib import suppress

from refrain.errors import RefrainError
from refrain.files import remove, state_folder
from refrain.flow import template
from refrain.flow.model import Step

_MARGIN = 3  # seconds that a code must have left, to be typed and handed in


async def wait_for_code(step: Step, values: template.Values, *, unused: bool) -> None:
    """Waits until the step's code will last. With `unused`, also until it is one that no run or worker has typed."""
    if not (texts := list(filter(template.uses_totp, step.values))):
        return
    from refrain.flow.totp import authenticators_used

    with authenticators_used() as authenticators, suppress(RefrainError):  # binding the step will raise it again
        for text in texts:
            template.render(text, values)
    for each in set(authenticators):
        # The step's text counts, since a code may be typed into six boxes by six steps.
        name = hashlib.sha256(ascii((step.values, each.key)).encode()).hexdigest()[:16]
        while True:
            now = time.time()
            end = (int(now // each.period) + 1) * each.period
            if end - now > min(_MARGIN, each.period / 2) and (_claim(name, end) or not unused):
                break
            await asyncio.sleep(end - now)


def _claim(name: str, end: int) -> bool:
    """Marks the code that expires at `end` as used, for all processes. Returns False if it already was."""
    folder = state_folder("totp")
    for mark in folder.glob(f"{name}-*"):
        if float(mark.name.partition("-")[2]) < end:
            remove(mark)
    try:
        (folder / f"{name}-{end}").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
