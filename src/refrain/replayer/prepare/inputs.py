"""What a run is given, checked against its flow before any browser starts."""

from __future__ import annotations

import math
import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from refrain.acting.binding import full_url
from refrain.errors import Code, RefrainError, did_you_mean
from refrain.flow import params, template
from refrain.flow.model import Param, SecretName
from refrain.flow.writer import write_flow
from refrain.replayer.prepare.clock import DatedPaths, today_in
from refrain.replayer.prepare.program import Program
from refrain.replayer.prepare.secret_params import SecretParams
from refrain.secret_store import read_secret
from refrain.settings import STEP_TIMEOUT
from refrain.tls import Tls
from refrain.vault import Vault, variable_for


@dataclass(frozen=True)
class Inputs:
    path: Path  # as the caller wrote it
    caller_folder: Path
    environment: Mapping[str, str] = field(repr=False)
    params: Mapping[str, str] = field(default_factory=dict)
    base_url: str = ""
    timeout: float = STEP_TIMEOUT
    allow_irreversible: bool = False
    headed: bool = False
    cdp: str = ""
    browser: Mapping[str, str] = field(default_factory=dict)  # these override the attributes of <open>
    outputs: Path | None = None
    tls: Tls = field(default_factory=Tls)
    strict: bool = False
    dry_run: bool = False
    require_promoted: bool = False
    exclusive: bool = False
    pictures: bool = False
    max_steps: int = 0
    max_time: float = math.inf
    retry_for: float | None = None  # None leaves it to the settings
    rates: tuple[str, ...] = ()
    batch: str = ""  # the id of the batch of a loop with a key
    is_scheduled: bool = False


class BoundInputs:
    """The values that all rows of a run share: those of --set, the secrets, and the date."""

    def __init__(self, program: Program, inputs: Inputs, vault: Vault) -> None:
        self.program, self.vault = program, vault
        given_zone = template.escape(inputs.browser.get("timezone", ""))
        self._zone = given_zone or program.browser_options.get("timezone", "")  # a template
        self._zone_name = self._zone_for(inputs.params)
        self.today = today_in(self._zone_name)
        self.days = params.date_variables(self.today)
        self.dated = dated = DatedPaths(self.days, inputs.caller_folder)
        self.inputs = replace(inputs, outputs=dated.optional(inputs.outputs, "outputs"), tls=dated.tls(inputs.tls))
        self.secret_params = SecretParams(program, vault)
        self.secret_params.hide(inputs.params)
        declared = {param.name: param for param in program.flow.params}
        secrets = {secret.name: secret for secret in program.flow.secrets}
        for name in inputs.params:
            if name in secrets:
                message = f'"{name}" is a secret, which --set would show.'
                raise self._wrong(secrets[name], message, f"Set {variable_for(name)}.")
            if name not in declared:
                hint = did_you_mean(name, declared) or "It takes none."
                raise self._wrong(
                    next(iter(declared.values()), Param("")), f'The flow has no parameter "{name}".', hint
                )
            try:
                params.typed(declared[name], inputs.params[name], self.today)
            except RefrainError as error:
                raise self._wrong(declared[name], error.message, error.hint) from None

    def require_all_but(self, columns: Collection[str] = ()) -> None:
        have = {*self.inputs.params, *columns}
        if missing := [each for each in self.program.flow.params if each.name not in have and each.default is None]:
            names = ", ".join(f'"{param.name}"' for param in missing)
            examples = " ".join(f"--set {param.name}={shlex.quote(param.example or 'VALUE')}" for param in missing)
            raise self._wrong(missing[0], f"No value was given for {names}.", f"Add {examples}")

    def read_secrets(self) -> None:
        flow = self.program.flow
        public_text = write_flow(flow).decode() if flow.secrets else ""
        for declared in flow.secrets:
            try:
                self.vault.add(read_secret(declared.name, self.inputs.environment, self.site_of(declared)), public_text)
            except RefrainError as error:
                raise self._wrong(declared, error.message, error.hint) from None

    def values(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """All that expressions can name, given the parameters' texts."""
        if (zone := self._zone_for(texts)) != self._zone_name:
            message = f'A row gives the time zone "{zone}", and all rows of a run share one `today`.'
            raise RefrainError(Code.INVALID_INPUT, message, "Run each zone's rows apart, and give the zone with --set.")
        values = self.days | {name: secret.value for name, secret in self.vault.secrets.items()}
        for param in self.program.flow.params:
            if param.name in texts:
                values[param.name] = params.typed(param, texts[param.name], self.today)
            elif param.default is not None:
                values[param.name] = params.typed(param, template.render(param.default, self.days), self.today)
        return values

    def _zone_for(self, texts: Mapping[str, str]) -> str:
        """Gives "" while a parameter that it needs has no value, which is refused elsewhere."""
        defaults = {param.name: param.default for param in self.program.flow.params if param.default is not None}
        known = defaults | dict(texts)
        return template.render(self._zone, known) if template.names(self._zone) <= known.keys() else ""

    def site_of(self, secret: SecretName) -> str:
        """The site that it is for. An included flow may open another one, which `--base-url` does not move."""
        steps = (each.step for each in self.program.steps if each.step.file == secret.file)
        own = next((step.values[0] for step in steps if step.verb == "open" and step.values), "")
        head = _head(own) if _head(own).startswith(("http", "{{")) else _head(self.program.address)
        if self.inputs.base_url and head == _head(self.program.address):
            head = _head(self.inputs.base_url)
        with suppress(RefrainError):
            return full_url(template.render_url(head, self.inputs.params))
        return ""

    def _wrong(self, declared: Param | SecretName, message: str, hint: str) -> RefrainError:
        return RefrainError(Code.INVALID_INPUT, f"{self.program.linked.place(declared)}: {message}", hint)


def _head(address: str) -> str:
    return "/".join(address.split("/")[:3])


class Site:
    """Where a flow's addresses lead: to the site that it opens, or to `--base-url` in that one's place."""

    def __init__(self, opened: str, base_url: str) -> None:
        recorded = urlsplit(opened)
        self._recorded = f"{recorded.scheme}://{recorded.netloc}"
        self.origin, self.prefix = self._recorded, ""
        if base_url:
            base = urlsplit(full_url(base_url))
            if "@" in base.netloc:
                message = "A password in --base-url would be shown."
                raise RefrainError(Code.INVALID_INPUT, message, "Give it to --http-credentials.")
            self.origin, path = f"{base.scheme}://{base.netloc}", base.path.rstrip("/")
            self.prefix = "" if f"{recorded.path}/".startswith(f"{path}/") else path

    def place(self, url: str) -> str:
        if self.prefix and url.startswith(f"{self.origin}{self.prefix}/"):  # as a link that its page gave does
            return url
        if url.startswith(self._recorded) and url[len(self._recorded) :][:1] in "/?#":
            url = "/" + url[len(self._recorded) :].removeprefix("/")
        return self.origin + self.prefix + url if url.startswith("/") else url
