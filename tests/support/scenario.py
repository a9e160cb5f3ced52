"""A scenario records some steps on a page, replays them, and asks the server what was done."""

import re
from dataclasses import dataclass, field

from tests.support.shell import FLOW

SAVE = "<button id=save onclick='tell(f.value)'>Save</button>"


def button(label, tells=None, more=""):
    return f"<button {more} onclick=\"tell('{tells or label}')\">{label}</button>"


@dataclass(frozen=True)
class Scenario:
    page: str | dict
    steps: list
    told: list  # what the replay must do
    later: str | dict | None = None  # the page at replay, if it is another
    values: dict = field(default_factory=dict)  # each parameter's value when recording, and at replay
    stops: str = ""  # the replay must fail with this in its error
    status: int = 1
    at_first_target: bool = False  # it stops because its first target cannot be used

    def check(self, shell, site, recordings=None):
        """`recordings` is a dict in which scenarios that begin alike on one site share their recorded flow."""
        top = self._record(shell, site, {} if recordings is None else recordings)
        site.serve(self.later or self.page)
        values = {name: pair[1] for name, pair in self.values.items()}
        if self.stops:
            ran = self._failed_replay(shell, values)
            assert self.stops in str(ran.error) and ran.status == self.status, top + ran.said
        else:
            ran = shell.replay("--json", "--timeout", "5s", ok=False, **values)
            assert ran.status == 0, top + ran.said
        assert site.told == self.told, top + ran.said
        return ran

    def _record(self, shell, site, recordings):
        values = {name: pair[0] for name, pair in self.values.items()}
        key = repr((site.url, self.page, self.steps, values))
        if key not in recordings:
            site.serve(self.page)
            recordings[key] = shell.record(site.url, *self.steps, **values), shell.flow
        top, flow = recordings[key]
        shell.put(FLOW, flow)
        return top

    def _failed_replay(self, shell, values):
        if not self.at_first_target:
            return shell.replay_fails(**values)
        # A step tries every way of finding its target however short its timeout is, so it need not sit out a long one.
        shell.put(FLOW, re.sub(r"<(click|fill) ", r'<\1 timeout="300ms" ', shell.flow, count=1))
        return shell.replay_fails("--timeout", "5s", **values)
