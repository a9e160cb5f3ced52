"""One-time codes: a site takes each only once, and only for its half minute."""

from __future__ import annotations

import asyncio
import time

from refrain.flow import template
from refrain.flow.model import Step

_PERIOD = 30
_MARGIN = 3  # seconds that a code must have left, to be typed and handed in


class TotpClock:
    def __init__(self) -> None:
        self._last: dict[tuple[str, ...], int] = {}  # the period whose code each step last took

    async def wait(self, step: Step, *, unused: bool) -> None:
        """Waits until the step's code will last. With `unused`, also until it is one that no worker has typed."""
        if not any(map(template.uses_totp, step.values)):
            return
        period = int((time.time() + _MARGIN) // _PERIOD)
        if unused:
            period = self._last[step.values] = max(period, self._last.get(step.values, 0) + 1)
        await asyncio.sleep(max(0, period * _PERIOD - time.time()))
