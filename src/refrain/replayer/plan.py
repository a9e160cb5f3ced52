"""A flow together with a run's values: each step as an action, and all that can be refused before the first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from refrain.acting.action import Action
from refrain.acting.actor import check_uploads
from refrain.acting.binding import Scope, bind, check_table_path, full_url
from refrain.errors import Code, RefrainError
from refrain.files import check_destination
from refrain.flow import template
from refrain.flow.document import read_bytes
from refrain.flow.model import Effect, Expect, Group, Step
from refrain.flow.reader import read_flow
from refrain.flow.seal import evidence_for
from refrain.flow.validate import templates_of, validate
from refrain.flow.writer import step_line, write_flow
from refrain.replayer.inputs import Inputs, Site, values_for
from refrain.targeting.sought import Sought
from refrain.vault import Vault


@dataclass(frozen=True)
class Planned:
    number: int
    step: Step
    goal: str = ""
    setup: Group | None = None


class Plan:
    def __init__(self, inputs: Inputs, vault: Vault) -> None:
        self.inputs = inputs
        self.path = (inputs.caller_folder / inputs.path).resolve()
        self.folder, self.content = self.path.parent, read_bytes(self.path)
        self.flow = read_flow(self.content, str(inputs.path))
        validate(self.flow, str(inputs.path))
        public_text = write_flow(self.flow).decode() if self.flow.secrets else ""
        self.values: dict[str, Any] = values_for(self.flow, inputs, vault, public_text)
        self.steps = [Planned(number, *each) for number, each in enumerate(_flattened(self.flow.body), 1)]
        try:
            opened = full_url(template.render_url(self.steps[0].step.values[0], self.values))
        except RefrainError as error:
            raise self.located(error, self.steps[0]) from None
        self.site = Site(opened, inputs.base_url)

    def action(self, planned: Planned) -> Action:
        scope = Scope(
            self.values,
            self.inputs.timeout,
            self.folder,
            lambda target: Sought.bind(target, evidence_for(self.flow, target), self.values, planned.step.effect),
            self.site.place,
            self.inputs.params,
            self.inputs.caller_folder,
        )
        step = replace(planned.step, expects=tuple(map(self._moved, planned.step.expects)))
        return replace(bind(step, scope), in_setup=planned.setup is not None)

    def check(self) -> None:
        """Binds each step whose values are already known. A run that lacks approval stops here, not half-way."""
        self._check_outputs()
        made = False  # a file that an earlier step writes is not there yet
        for planned in self.steps:
            step = planned.step
            try:
                if all(template.names(text) <= self.values.keys() for _, text in templates_of(step, self.flow)):
                    action = self.action(planned)
                    if step.verb == "upload" and not made:
                        check_uploads(action)
            except RefrainError as error:
                raise self.located(error, planned) from None
            made = made or step.verb == "download" or "save" in step.options
        for planned in self.steps:
            risky = planned.step.effect is Effect.IRREVERSIBLE or (
                planned.step.verb == "eval" and not planned.step.effect
            )
            if risky and not self.inputs.allow_irreversible:
                hint = "Nothing was run. If a person approves of this step, add --allow-irreversible."
                raise self.located(RefrainError(Code.NEEDS_APPROVAL, "This step cannot be taken back.", hint), planned)

    def _check_outputs(self) -> None:
        if path := self.inputs.outputs:
            check_table_path(str(path))
            check_destination(path, overwrite=True)
            options = [planned.step.options for planned in self.steps]
            tables = {each["into"] for each in options if each.get("what") == "table" and "into" in each}
            if len(tables) > 1 and path.suffix.lower() == ".csv":
                hint = 'Use a .json file, or give each <get> its own save="FILE.csv".'
                raise RefrainError(Code.INVALID_INPUT, f"{len(tables)} tables do not fit in one CSV file.", hint)

    def located(self, error: RefrainError, planned: Planned) -> RefrainError:
        goal = f' in "{planned.goal}"' if planned.goal else ""
        where = f"{self.inputs.path}:{planned.step.line}: step {planned.number}{goal}, {step_line(planned.step)}"
        error.message = f"{where}\n{error.message}"
        return error

    def _moved(self, expect: Expect) -> Expect:
        """Expected addresses move with the site."""

        def moved(text: str) -> str:
            method, address = re.findall(r"(?s)([A-Za-z]+ +|)(.*)", text)[0]
            return str(method + (self.site.prefix + address if address.startswith("/") else self.site.place(address)))

        return replace(expect, url=moved(expect.url), request=moved(expect.request)) if self.inputs.base_url else expect


def _flattened(
    body: tuple[Step | Group, ...], goal: str = "", setup: Group | None = None
) -> Iterator[tuple[Step, str, Group | None]]:
    for item in body:
        if isinstance(item, Group):
            yield from _flattened(item.body, item.name or goal, setup or (item if item.kind == "setup" else None))
        else:
            yield item, goal, setup
