"""The parts of a session that is recording, and how `open` puts them together."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from refrain.acting.actor import Actor
from refrain.acting.audit import Audit
from refrain.acting.binding import full_url
from refrain.acting.fence import Fence
from refrain.acting.passage import Hooks, Passage
from refrain.acting.tools import Toolbox
from refrain.errors import Code, RefrainError
from refrain.files import check_destination
from refrain.flow import template
from refrain.flow.model import Step
from refrain.lexicon import load_lexicon
from refrain.recorder.entry import Opening
from refrain.recorder.recording import Recording
from refrain.session.drafting import Drafter
from refrain.session.options import assignments, browser_options, timeout_of, without_credentials
from refrain.session.place import Place
from refrain.session.stepper import Stepper
from refrain.session.verbs import Command
from refrain.session.view import View
from refrain.session.vision import Vision
from refrain.settings import Settings, load_settings
from refrain.vault import Secret, Vault, read_secret

if TYPE_CHECKING:
    from refrain.surfaces.web.surface import WebSurface


class Opened:
    def __init__(
        self,
        surface: WebSurface,
        recording: Recording,
        settings: Settings,
        fence: Fence,
        values: dict[str, Any],
        *,
        name: str,
        timeout: float,
        approved: bool,
    ) -> None:
        """`values` is what `{{ name }}` can stand for. Readings and new secrets are added to it."""
        self.surface, self.recording, self.settings, self.lexicon = surface, recording, settings, fence.lexicon
        self.timeout, self.approved = timeout, approved
        vault = recording.vault
        given = {name: values[name] for name in (*recording.opening.params, *vault.secrets)}
        self.view = View(vault)
        audit = Audit(vault, session=name, flow=recording.opening.name)
        passage, self.tools = Passage(fence, audit, settings.reads, Hooks(), recording=True), Toolbox(settings.servers)
        self.actor = Actor(surface, passage, vault, self.tools)
        self.drafter = Drafter(values, given, self.view)
        self.stepper = Stepper(self.actor, passage, recording, self.view, values, given)
        self.vision = Vision(recording, self.drafter, settings.model)
        self.escalates = False  # by itself, at the second DOM failure

    async def close(self) -> None:
        await self.tools.close()
        await self.surface.close()


async def start(command: Command, place: Place, scratch: Path, vault: Vault, notes: list[str]) -> tuple[Opened, Step]:
    """A browser and a recording, and the step that loads the first page."""
    from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad call never needs it
    from refrain.surfaces.web.surface import WebSurface

    written, credentials = without_credentials(command.text("url"))
    if not written and not command.text("cdp"):
        raise RefrainError(Code.INVALID_INPUT, "open needs an address.", "As in `browser open https://example.com/`.")
    params, out, timeout = assignments(command.texts("set")), command.path("out"), timeout_of(command)
    for name in command.texts("secret"):
        if template.checked_variable(name) in params:
            raise RefrainError(Code.INVALID_INPUT, f'"{name}" cannot be both --set and --secret.', "Keep --secret.")
        vault.add(read_secret(name, command.environment, _host(written)), written)
    if command.text("vision") not in ("", "auto", "manual"):
        raise RefrainError(Code.INVALID_INPUT, "--vision is either auto or manual.", "Write --vision auto.")
    options = browser_options(command) | dict(zip(("http-user", "http-password"), credentials, strict=False))
    options = {name: _option(name, text, params, vault) for name, text in options.items()}
    values = params | {name: secret.value for name, secret in vault.secrets.items()}
    url = Drafter(values, values, View(vault)).url(written) if written else ""
    if out:
        check_destination(out, overwrite=command.flag("force"), hint="Choose another --out, or add --force.")
    settings, lexicon = load_settings(command.folder, *([out.parent] if out else [])), load_lexicon()
    if approved := command.flag("allow_irreversible"):
        settings.policy.check_flag("--allow-irreversible")
    fence = Fence(settings.policy, lexicon)
    fence.check_place(template.render_url(url, values))
    notes += place.rescue()
    rendered = {name: template.render(text, values) for name, text in options.items()}
    site = urlsplit(template.render_url(url, values))
    origin = f"{site.scheme}://{site.netloc}"
    launch = Launch(settings, scratch, rendered, origin, command.flag("headed"), command.text("cdp"), vault)
    surface = await WebSurface.start(launch, reuse_tab=not site.scheme.startswith("http"))
    try:
        name = command.text("name") or (out.stem if out else re.sub(r"\W+", "-", site.hostname or "flow"))
        opening = Opening(name, str(command.folder), str(out or ""), command.flag("force"), params)
        recording = Recording.start(place.journal, opening, vault)
    except BaseException:
        await surface.close()
        raise
    opened = Opened(surface, recording, settings, fence, values, name=place.name, timeout=timeout, approved=approved)
    opened.escalates = command.text("vision") == "auto"
    if key := command.environment.get("REFRAIN_MODEL_KEY"):  # the daemon does not inherit it
        opened.vision.give_key(key)
    return opened, Step("open", values=(url or template.escape(surface.url),), options=options)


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
