"""What a run is given, checked against its flow before any browser starts."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from refrain.acting.binding import full_url
from refrain.errors import Code, RefrainError, did_you_mean
from refrain.flow.model import Flow
from refrain.settings import STEP_TIMEOUT
from refrain.vault import Vault, read_secret, variable_for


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
    strict: bool = False


def values_for(flow: Flow, inputs: Inputs, vault: Vault, public_text: str) -> dict[str, str]:
    declared = {param.name: param for param in flow.params}
    secrets = {secret.name: secret for secret in flow.secrets}
    for name in inputs.params:
        if name in secrets:
            raise _wrong(
                inputs,
                secrets[name].line,
                f'"{name}" is a secret, which --set would show.',
                f"Set {variable_for(name)}.",
            )
        if name not in declared:
            line = flow.params[0].line if flow.params else 1
            raise _wrong(
                inputs, line, f'The flow has no parameter "{name}".', did_you_mean(name, declared) or "It takes none."
            )
    if missing := [param for param in flow.params if param.name not in inputs.params and param.default is None]:
        names = ", ".join(f'"{param.name}"' for param in missing)
        examples = " ".join(f"--set {param.name}={shlex.quote(param.example or 'VALUE')}" for param in missing)
        raise _wrong(inputs, missing[0].line, f"No value was given for {names}.", f"Add {examples}")
    values = {param.name: param.default for param in flow.params if param.default is not None} | dict(inputs.params)
    for name, declaration in secrets.items():
        try:
            vault.add(secret := read_secret(name, inputs.environment), public_text)
        except RefrainError as error:
            raise _wrong(inputs, declaration.line, error.message, error.hint) from None
        values[name] = secret.value
    return values


class Site:
    """Where a flow's addresses lead: to the site that it opens, or to `--base-url` in that one's place."""

    def __init__(self, opened: str, base_url: str) -> None:
        recorded = urlsplit(opened)
        self._recorded = f"{recorded.scheme}://{recorded.netloc}"
        self.origin, self.prefix = self._recorded, ""
        if base_url:
            base = urlsplit(full_url(base_url))
            self.origin, path = f"{base.scheme}://{base.netloc}", base.path.rstrip("/")
            self.prefix = "" if f"{recorded.path}/".startswith(f"{path}/") else path

    def place(self, url: str) -> str:
        if url.startswith(self._recorded) and url[len(self._recorded) :][:1] in "/?#":
            url = "/" + url[len(self._recorded) :].removeprefix("/")
        return self.origin + self.prefix + url if url.startswith("/") else url


def _wrong(inputs: Inputs, line: int, message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, f"{inputs.path}:{line}: {message}", hint)
