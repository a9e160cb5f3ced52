"""Refuses what can be refused before a run is accepted."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from pathlib import Path

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.integrations.api.values import texts_of
from refrain.integrations.catalogue import catalogue
from refrain.integrations.service.shapes import GoalRequest, RunRequest
from refrain.integrations.service.store import Accepted, Data, Store
from refrain.integrations.stored import refuse_passwords
from refrain.replayer.inputs import Given, Inputs
from refrain.replayer.program import Program
from refrain.settings import load_settings
from refrain.vault import Vault

_WHERE = "the service's queue"


class Intake:
    def __init__(self, store: Store, folder: Path, environment: Mapping[str, str]) -> None:
        self._store, self._folder, self._environment = store, folder, environment
        self._turn = threading.Lock()  # two requests with one key must not both find it unused

    def accept(self, asked: RunRequest | GoalRequest, key: str | None) -> tuple[Accepted, bool]:
        """The run, and whether it is new."""
        body = asked.model_dump(exclude_defaults=True)
        with self._turn:
            if known := self._store.known(key, body):
                return known, False
            kind, title, more = self._run(asked) if isinstance(asked, RunRequest) else self._goal(asked)
            refuse_passwords(asked.params, _WHERE)
            self._store.prune(load_settings().keep_days)
            return self._store.add(key, kind, title, {"body": body, "params": texts_of(asked.params)} | more), True

    def _run(self, asked: RunRequest) -> tuple[str, str, Data]:
        listed, _ = catalogue()
        fitting = [each for each in listed if asked.flow in (each.flow.name, each.tool)]
        if not fitting:
            hint = f"GET /flows lists them. {did_you_mean(asked.flow, {each.flow.name for each in listed})}"
            raise RefrainError(Code.NOT_FOUND, f'No promoted flow is named "{asked.flow}".', hint.strip())
        if fitting[1:]:
            hint = f"Name one of {', '.join(each.tool for each in fitting)}."
            raise RefrainError(Code.IN_USE, f'{len(fitting)} promoted flows are named "{asked.flow}".', hint)
        if (asked.key or asked.batch) and not asked.rows:
            raise RefrainError(Code.INVALID_INPUT, '"key" and "batch" are for a batch.', 'Add "rows".')
        flow, columns = fitting[0].flow, {name for row in asked.rows for name in row}
        refuse_passwords(columns, _WHERE)
        inputs = Inputs(flow.path, self._folder, self._environment, texts_of(asked.params))
        given = Given(Program(flow.path, self._folder), inputs, Vault())
        missing = [each.name for each in flow.params if each.default is None and each.name not in given.inputs.params]
        if missing and not asked.rows:
            raise RefrainError(Code.INVALID_INPUT, f'No value was given for "{missing[0]}".', 'Add it to "params".')
        return "batch" if asked.rows else "run", flow.name, {"path": str(flow.path)}

    def _goal(self, asked: GoalRequest) -> tuple[str, str, Data]:
        settings = load_settings(self._folder)
        if not settings.model:
            hint = "Start it with REFRAIN_MODEL and REFRAIN_MODEL_ENDPOINT."
            raise RefrainError(Code.FORBIDDEN, "The service has no model, so it takes no goal.", hint)
        if asked.secrets and not settings.policy.origins:  # or a caller could have one typed into a page of its own
            hint = "List the sites under `origins` in the [fence] of the service's refrain.toml."
            raise RefrainError(Code.FORBIDDEN, "A goal gets secrets only where the policy limits its sites.", hint)
        return "goal", asked.goal, {}
