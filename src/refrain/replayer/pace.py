"""Applies a run's `--rate` to its rows and to the items of its loops."""

from __future__ import annotations

import asyncio
import re
from urllib.parse import urlsplit

from refrain.errors import Code, RefrainError
from refrain.replayer.prepare.inputs import BoundInputs
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.rate_limit import RateLimiter
from refrain.replayer.stop import checkpoint


class Pace:
    def __init__(self, bound_inputs: BoundInputs) -> None:
        self._inputs, self._program = bound_inputs.inputs, bound_inputs.program
        self._limiter = RateLimiter(self._inputs.rates)
        loads = (each.step for each in self._program.steps if each.step.verb in ("open", "goto"))
        written = [self._inputs.base_url, *(url for step in loads for url in step.values)] if self._inputs.rates else []
        self._origins = [hit[0] for url in written if (hit := re.match(r"https?://[\w.:-]+(?=[/?#]|$)", url))]

    def check(self, *, has_rows: bool) -> None:
        """Refuses a rate that no row or item would count against."""
        if self._inputs.rates and not (has_rows or any(each.inside("for-each") for each in self._program.steps)):
            message = "A rate paces rows or the items of a <for-each>, and this run has neither."
            raise RefrainError(Code.INVALID_INPUT, message, "Leave it out.")
        host_varies = "{{" in "/".join(self._program.address.split("/")[:3])
        if (unknown := self._limiter.hosts - {urlsplit(each).hostname for each in self._origins}) and not host_varies:
            message = f'The rate is for "{min(unknown)}", which no <open> or <goto> of this flow names.'
            raise RefrainError(Code.INVALID_INPUT, message, "Correct the host, or leave it out, as in 30/m.")

    def admit(self, plan: Plan) -> float:
        """Returns 0 if a row or an item may begin now, and otherwise the seconds until it may ask again."""
        return self._limiter.admit(plan.site.origin, *self._origins) if self._inputs.rates else 0

    async def wait(self, plan: Plan) -> None:
        while early := self.admit(plan):
            checkpoint()
            await asyncio.sleep(early)
