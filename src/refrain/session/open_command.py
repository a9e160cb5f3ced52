"""The `open` command: checks what it asks for, and then starts the browser or the application."""

from __future__ import annotations

import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from refrain.acting.binding import Scope, bind, full_url
from refrain.acting.context import StepContext
from refrain.acting.fence.fence import Fence
from refrain.acting.fence.supervisor import HeldStep
from refrain.acting.steps.launch import start_application
from refrain.errors import Code, RefrainError
from refrain.flow import command as command_line
from refrain.flow import template
from refrain.flow.model import Step
from refrain.secret_store import read_secret
from refrain.session.commands import Command
from refrain.session.draft import Drafter, no_targets
from refrain.session.options import assignments, browser_options, timeout_of, tls_of, without_credentials
from refrain.session.view import View
from refrain.settings import Settings
from refrain.surfaces.protocol import LiveSurface
from refrain.vault import Secret, Vault

if TYPE_CHECKING:
    from refrain.surfaces.web.driver import EarlyDriver


class OpenCommand:
    def __init__(self, command: Command, vault: Vault, known: dict[str, Any]) -> None:
        """Raises before anything is started. `known` holds the values of a recording that it joins."""
        self._command, self._vault = command, vault
        written, credentials = without_credentials(command.text("url"))
        self.params = assignments(command.texts("set"))
        for name in command.texts("secret"):
            if template.checked_variable(name) in self.params:
                raise _usage(f'"{name}" cannot be both --set and --secret.', "Keep --secret.")
            vault.add(read_secret(name, command.environment, _address(written)), written)
        if taken := [name for name, value in self.params.items() if known.get(name, value) != value]:
            raise _usage(f'"{taken[0]}" already has another value in this recording.', "Choose another name.")
        if command.text("vision") not in ("", "auto", "manual"):
            raise _usage("--vision is either auto or manual.", "Write --vision auto.")
        if credentials and (flag := next(filter(command.text, ("http_credentials", "cdp")), "")):
            message = f"A password in the address does not go with --{flag.replace('_', '-')}."
            raise _usage(message, "Leave out one of them.")
        options = browser_options(command) | dict(zip(("http-user", "http-password"), credentials, strict=False))
        options = {name: _option(name, text, self.params, vault) for name, text in options.items()}
        self.values = known | self.params | {name: secret.value for name, secret in vault.secrets.items()}
        drafter = Drafter(self.values, self.values, View(vault))
        if command.surface == "desktop":
            self._step = Step("open", options=self._application(drafter))
        elif written or command.text("cdp"):
            self._step = Step("open", values=(drafter.url(written) if written else "about:blank",), options=options)
        else:
            raise _usage("open needs an address.", "As in `browser open https://example.com/`.")
        self._action = bind(self._step, Scope(self.values, timeout_of(command), command.folder, no_targets))

    @property
    def flow_name(self) -> str:
        """For a recording that is given none: its site's, or its program's."""
        first = "".join(self._action.values[:1]) or self._command.text("attach")
        return re.sub(r"\W+", "-", (urlsplit(first).hostname if self._step.values else Path(first).stem) or "flow")

    async def start_surface(
        self, settings: Settings, fence: Fence, scratch: Path, driver: EarlyDriver | None = None
    ) -> tuple[LiveSurface, Step]:
        """Also returns the step that will open it in a replay."""
        command, context = self._command, StepContext(self._action)
        if command.flag("allow_irreversible"):
            settings.policy.check_flag("--allow-irreversible")
        if (risk := fence.inspect(context)) and not command.flag("allow_irreversible"):
            held = HeldStep(self._action, context.describe(), "", risk)
            raise held.refusal("If a person approves, add --allow-irreversible.")
        if command.surface == "desktop":
            return await self._start_application(scratch)
        return await self._start_browser(settings, fence, scratch, driver)

    async def _start_application(self, scratch: Path) -> tuple[LiveSurface, Step]:
        folder, vnc = Path(tempfile.mkdtemp(dir=scratch)), self._command.flag("vnc")
        application = await start_application(self._action, folder, self._vault, vnc=vnc)
        if not self._command.text("attach").isdecimal():
            return application, self._step
        name = unquote(urlsplit(application.url).netloc)  # it will have another pid next time
        return application, Step("open", options={"attach": template.escape(name)})

    async def _start_browser(
        self, settings: Settings, fence: Fence, scratch: Path, driver: EarlyDriver | None
    ) -> tuple[LiveSurface, Step]:
        from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad call never needs it
        from refrain.surfaces.web.surface import WebSurface

        command, action = self._command, self._action
        site = urlsplit(action.values[0])
        origin, headed = f"{site.scheme}://{site.netloc}", command.flag("headed")
        launch = Launch(
            settings.with_tls(tls_of(command)),
            scratch,
            action.options,
            origin,
            headed,
            command.text("cdp"),
            self._vault,
            fence.lexicon.warm_up,
            command.environment,
            driver,
        )
        surface = await WebSurface.start(launch, reuse_tab=not site.scheme.startswith("http"))
        return surface, self._step if command.text("url") else Step("open", values=(template.escape(surface.url),))

    def _application(self, drafter: Drafter) -> dict[str, str]:
        command = self._command
        given, attach = command.texts("command"), command.text("attach")
        if bool(given) == bool(attach):
            raise _usage("open needs either a command or --attach.", "As in `desktop open mousepad`.")
        if attach:
            return {"attach": template.escape(attach)}
        line = command_line.joined(map(drafter.template, given)) if given[1:] else drafter.template(given[0])
        if self._vault.holds(template.render(line, self.values)):
            raise _usage("Other users could read a secret on a command line.", "Type it into the application.")
        options = {"command": line, "folder": template.escape(str(command.folder))}
        return options | ({"virtual": "true"} if command.flag("virtual") or command.flag("vnc") else {})


def _address(written: str) -> str:
    with suppress(RefrainError):
        return full_url(written)
    return ""


def _option(name: str, text: str, params: dict[str, str], vault: Vault) -> str:
    """A literal password among the browser's options becomes a secret, named after the option."""
    written = template.from_command_line(text, {*params, *vault.secrets})
    if not name.endswith("password") or not text or template.names(written) & vault.secrets.keys():
        return written
    secret = vault.named(text) or name.replace("-", "_")
    vault.add(Secret(secret, template.render(written, params)))
    return template.reference(secret)


def _usage(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)
