"""`open`: begins a recording on a browser or an application, or joins one."""

from __future__ import annotations

import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from refrain.acting.binding import Scope, bind, full_url
from refrain.acting.fence.fence import Fence, HeldStep, describe
from refrain.acting.fence.risk import StepContext
from refrain.acting.steps.launch import start_application
from refrain.errors import Code, RefrainError
from refrain.files import check_destination
from refrain.flow import command as command_line
from refrain.flow import template
from refrain.flow.model import Step
from refrain.lexicon import load_lexicon
from refrain.recorder.entry import JournalHeader
from refrain.recorder.recording import Recording
from refrain.session.commands import Command
from refrain.session.directory import SessionDir
from refrain.session.draft import Drafter
from refrain.session.opened import Opened
from refrain.session.options import assignments, browser_options, timeout_of, without_credentials
from refrain.session.record_step import no_targets
from refrain.session.view import View
from refrain.settings import Settings, load_settings
from refrain.vault import Secret, Vault, read_secret

if TYPE_CHECKING:
    from refrain.surfaces.desktop.surface import DesktopSurface
    from refrain.surfaces.web.surface import WebSurface


class _Request:
    """An `open` command, checked before anything is started."""

    def __init__(self, command: Command, vault: Vault, known: dict[str, Any]) -> None:
        self._command, self._vault = command, vault
        written, credentials = without_credentials(command.text("url"))
        self.params = assignments(command.texts("set"))
        for name in command.texts("secret"):
            if template.checked_variable(name) in self.params:
                raise _usage(f'"{name}" cannot be both --set and --secret.', "Keep --secret.")
            vault.add(read_secret(name, command.environment, _host(written)), written)
        if taken := [name for name, value in self.params.items() if known.get(name, value) != value]:
            raise _usage(f'"{taken[0]}" already has another value in this recording.', "Choose another name.")
        if command.text("vision") not in ("", "auto", "manual"):
            raise _usage("--vision is either auto or manual.", "Write --vision auto.")
        options = browser_options(command) | dict(zip(("http-user", "http-password"), credentials, strict=False))
        options = {name: _option(name, text, self.params, vault) for name, text in options.items()}
        self.values = known | self.params | {name: secret.value for name, secret in vault.secrets.items()}
        drafter = Drafter(self.values, self.values, View(vault))
        if command.surface == "desktop":
            self.step = Step("open", options=self._application(drafter))
        elif written or command.text("cdp"):
            self.step = Step("open", values=(drafter.url(written) if written else "about:blank",), options=options)
        else:
            raise _usage("open needs an address.", "As in `browser open https://example.com/`.")
        self.action = bind(self.step, Scope(self.values, timeout_of(command), command.folder, no_targets))

    @property
    def name(self) -> str:
        first = "".join(self.action.values[:1]) or self._command.text("attach")
        return re.sub(r"\W+", "-", (urlsplit(first).hostname if self.step.values else Path(first).stem) or "flow")

    async def start(self, settings: Settings, fence: Fence, scratch: Path) -> WebSurface | DesktopSurface:
        command, action = self._command, self.action
        if command.flag("allow_irreversible"):
            settings.policy.check_flag("--allow-irreversible")
        if (risk := fence.inspect(context := StepContext(action))) and not command.flag("allow_irreversible"):
            raise HeldStep(action, describe(context), "", risk).refusal(
                "If a person approves, add --allow-irreversible."
            )
        if command.surface == "desktop":
            application = await start_application(
                action, Path(tempfile.mkdtemp(dir=scratch)), self._vault, vnc=command.flag("vnc")
            )
            if command.text("attach").isdecimal():  # it will have another pid next time
                self.step = Step("open", options={"attach": template.escape(unquote(urlsplit(application.url).netloc))})
            return application
        from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad call never needs it
        from refrain.surfaces.web.surface import WebSurface

        site = urlsplit(action.values[0])
        origin, headed = f"{site.scheme}://{site.netloc}", command.flag("headed")
        launch = Launch(
            settings, scratch, action.options, origin, headed, command.text("cdp"), self._vault, fence.lexicon.warm_up
        )
        surface = await WebSurface.start(launch, reuse_tab=not site.scheme.startswith("http"))
        if not command.text("url"):
            self.step = Step("open", values=(template.escape(surface.url),))
        return surface

    def _application(self, drafter: Drafter) -> dict[str, str]:
        command = self._command
        given, attach = command.texts("command"), command.text("attach")
        if bool(given) == bool(attach):
            raise _usage("open needs either a command or --attach.", "As in `desktop open mousepad`.")
        if attach:
            return {"attach": template.escape(attach)} | ({"virtual": "true"} if command.flag("virtual") else {})
        line = command_line.joined(map(drafter.template, given)) if given[1:] else drafter.template(given[0])
        if self._vault.holds(template.render(line, self.values)):
            raise _usage("Other users could read a secret on a command line.", "Type it into the application.")
        options = {"command": line, "folder": template.escape(str(command.folder))}
        return options | ({"virtual": "true"} if command.flag("virtual") or command.flag("vnc") else {})


async def start(
    command: Command, directory: SessionDir, scratch: Path, vault: Vault, notes: list[str]
) -> tuple[Opened, Step]:
    """A surface and a recording, and the step that opens it."""
    request, out = _Request(command, vault, {}), command.path("out")
    if out:
        check_destination(out, overwrite=command.flag("force"))
    settings = load_settings(command.folder, *([out.parent] if out else []))
    fence = Fence(settings.policy, load_lexicon())
    notes += directory.rescue()
    surface = await request.start(settings, fence, scratch)
    try:
        name = command.text("name") or (out.stem if out else request.name)
        opening = JournalHeader(name, str(command.folder), str(out or ""), command.flag("force"), request.params)
        recording = Recording.start(directory.journal, opening, vault)
    except BaseException:
        await surface.close()
        raise
    opened = Opened(recording, settings, fence, request.values, name=directory.name, timeout=timeout_of(command))
    opened.add(surface, approved=command.flag("allow_irreversible"))
    opened.escalates = command.text("vision") == "auto"
    if key := command.environment.get("REFRAIN_MODEL_KEY"):  # the daemon does not inherit it
        opened.vision.give_key(key)
    return opened, request.step


async def join(opened: Opened, command: Command, scratch: Path) -> Step:
    """Opens a further surface inside a recording, which stays its owner's."""
    recording = opened.recording
    if flag := next(filter(command.flag, ("out", "name")), ""):
        hint = f"Leave out --{flag} to join it, or give another --session."
        raise RefrainError(Code.IN_USE, f"The {opened.owner} has a recording open in this session.", hint)
    declared = set(recording.vault.secrets)
    request = _Request(command, recording.vault, opened.typed_values.values)
    await opened.remove(command.surface)
    opened.add(
        await request.start(opened.settings, opened.gate.fence, scratch), approved=command.flag("allow_irreversible")
    )
    recording.add_params(request.params)
    for name in recording.vault.secrets.keys() - declared:
        recording.declare_secret(name)
    opened.typed_values.values.update(request.values)
    opened.typed_values.given.update(
        {name: request.values[name] for name in (*request.params, *recording.vault.secrets)}
    )
    opened.escalates |= command.text("vision") == "auto"
    return request.step


def _host(written: str) -> str:
    with suppress(RefrainError):
        return urlsplit(full_url(written)).hostname or ""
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
