"""A session from `open` to `close`. Each command gives plain data, which the layers above render."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from refrain.acting.action import TargetError
from refrain.acting.actor import Actor, Hooks
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.files import check_destination, state_folder, write_atomically
from refrain.flow import template
from refrain.flow.model import Step
from refrain.lexicon import Lexicon, load_lexicon
from refrain.recorder.entry import Opening
from refrain.recorder.recording import Recording, State
from refrain.replayer.inputs import Inputs
from refrain.replayer.replay import Run
from refrain.session import telling
from refrain.session.drafting import Draft, Drafter
from refrain.session.handover import Handover
from refrain.session.options import assignments, browser_options, timeout_of, without_credentials
from refrain.session.place import Place, sealed_data
from refrain.session.stepper import Stepper
from refrain.session.verbs import Command
from refrain.session.view import SNAPSHOT_BYTES, View
from refrain.settings import Settings, load_settings
from refrain.surfaces.protocol import Part
from refrain.vault import Secret, Vault, read_secret

if TYPE_CHECKING:
    from refrain.surfaces.web.surface import WebSurface

Data = dict[str, Any]
_OWN_WORDS = ("verb", "state", "path", "session", "secrets", "params")


@dataclass(frozen=True)
class _Opened:
    surface: WebSurface
    actor: Actor
    recording: Recording
    lexicon: Lexicon
    drafter: Drafter
    stepper: Stepper
    timeout: float
    approved: bool


class Live:
    def __init__(self, place: Place, scratch: Path) -> None:
        self.place, self.scratch = place, scratch
        self.vault = Vault()
        self.ended = False
        self.idle_timeout = 0.0
        self._view = View(self.vault)
        self._opened: _Opened | None = None
        self._handover: Handover | None = None

    async def execute(self, command: Command) -> Data:
        return await self._masked(self._execute(command))

    async def hand_over(self, inputs: Inputs) -> Data:
        """Replays a flow. If it stops at a step, the session stays open there and records."""
        self._require_closed()
        return await self._masked(self._hand_over(inputs))

    async def _masked(self, work: Awaitable[Data]) -> Data:
        """Nothing that leaves here holds a secret."""
        try:
            data: Data = self.vault.mask_all(await work, _OWN_WORDS)
        except Exception as failure:
            error = as_refrain_error(failure)
            if isinstance(error, TargetError) and error.data is None:
                for element, why in error.candidates:
                    ref = self._view.ref(Part(element.role, element.name, handle=element.handle))
                    error.message += f"\n- {element} [ref={ref}]" + (f": {why}" if why else "")
            if error.code is Code.BROWSER_CRASHED and self._opened:
                self._opened.recording.interrupt("the browser crashed")
                error.hint = "Nothing was restarted. Run `browser close` to keep the steps so far as a draft."
            error.message, error.hint = self.vault.mask(error.message), self.vault.mask(error.hint)
            raise error from None
        return data

    async def end(self, why: str) -> None:
        self.ended = True
        if opened := self._opened:
            self._opened = None
            with suppress(OSError):
                opened.recording.interrupt(why)
            await opened.surface.close()

    async def _execute(self, command: Command) -> Data:
        if not (opened := self._opened):
            if command.verb != "open":
                raise RefrainError(Code.NO_SESSION, "The session is still starting.", "Wait for `open` to return.")
            return await self._open_or_end(command)
        if command.verb == "open":
            self._require_closed()
        timeout = timeout_of(command, opened.timeout)
        if command.verb == "close":
            return await self._close(opened, command)
        opened.surface.allow(time.monotonic() + timeout)
        if goal := command.text("text" if command.verb == "goal" else "goal"):
            opened.recording.goal = goal
        match command.verb:
            case "status":
                return self._status(opened)
            case "goal":
                return {"goal": opened.recording.goal}
            case "resume":
                return await self._resume(opened, command)
            case "undo":
                return {"undone": opened.recording.undo()}
            case "tab" if not command.text("id"):
                return {"tabs": opened.surface.tab_list()}
            case "snapshot" | "find" | "screenshot":
                return await self._look(opened, command, timeout)
        return await self._step(opened, opened.drafter.draft(command, opened.surface.url), command)

    async def _step(self, opened: _Opened, draft: Draft, command: Command) -> Data:
        approved = opened.approved or command.flag("allow_irreversible")
        outcome = await opened.stepper.take(
            draft, command.folder, timeout_of(command, opened.timeout), approved=approved
        )
        if self._handover:
            self._handover.note(outcome)
        return await telling.tell(draft.step, outcome, opened.surface, self._view, opened.lexicon)

    def _require_closed(self) -> None:
        if self._opened:
            message = f'The session "{self.place.name}" is already open.'
            raise RefrainError(Code.IN_USE, message, "Use `goto` in it, `close` it, or give another --session.")

    async def _hand_over(self, inputs: Inputs) -> Data:
        surface = None
        try:
            run = Run(inputs, self.vault)
            try:
                run.result.notes += self.place.rescue()
                surface, interpreter = await run.start(self.scratch)
                self._handover = handover = Handover(run, interpreter)
                await interpreter.run()
                return run.finished()
            except Exception as failure:
                error = run.failed(failure)
                if surface and handover.can_repair(error):
                    recording = Recording.start(self.place.journal, handover.opening(), self.vault)
                    given = {name: run.plan.values[name] for name in (*recording.opening.params, *self.vault.secrets)}
                    self._record(
                        surface,
                        recording,
                        run.lexicon,
                        run.settings,
                        run.plan.values,
                        given,
                        inputs.timeout,
                        inputs.allow_irreversible,
                    )
                    handover.stopped(recording, error, self.place.name)
                raise error from None
        finally:
            self.ended = self._opened is None
            if surface and self.ended:
                await surface.close()

    async def _resume(self, opened: _Opened, command: Command) -> Data:
        if not (handover := self._handover):
            raise RefrainError(
                Code.INVALID_INPUT, "No replay is waiting.", "Start one with `refrain replay --hand-over`."
            )
        if out := command.path("out"):
            check_destination(out, overwrite=command.flag("force"), hint="Choose another --out, or add --force.")
        await opened.stepper.catch_up(closing=True)
        handover.settle_stop(opened.recording, retry=command.flag("retry"), drop=command.flag("drop"))
        try:
            data = await handover.resume()
        except Exception as failure:
            error = handover.run.failed(failure)
            if handover.can_repair(error):
                handover.stopped(opened.recording, error, self.place.name)
            else:
                self._handover = None
            raise error from None
        self._handover = None
        sealed = await self._close(opened, command)
        return data | {"path": sealed["path"], "notes": [*data["notes"], *sealed["notes"]]}

    def _record(
        self,
        surface: WebSurface,
        recording: Recording,
        lexicon: Lexicon,
        settings: Settings,
        values: dict[str, Any],
        given: dict[str, str],
        timeout: float,
        approved: bool,
    ) -> _Opened:
        actor = Actor(surface, lexicon, self.vault, settings.reads, Hooks(), recording=True)
        drafter, stepper = Drafter(values, given, self._view), Stepper(actor, recording, self._view, values, given)
        self._opened = _Opened(surface, actor, recording, lexicon, drafter, stepper, timeout, approved)
        self.idle_timeout = settings.idle_timeout
        return self._opened

    async def _open_or_end(self, command: Command) -> Data:
        """An `open` that fails leaves no session behind."""
        try:
            return await self._open(command)
        except Exception:
            if self._opened:
                self._opened.recording.discard()
            await self.end("it could not be opened")
            raise

    async def _open(self, command: Command) -> Data:
        from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad call never needs it
        from refrain.surfaces.web.surface import WebSurface

        written, credentials = without_credentials(command.text("url"))
        if not written and not command.text("cdp"):
            raise RefrainError(
                Code.INVALID_INPUT, "open needs an address.", "As in `browser open https://example.com/`."
            )
        params, out, timeout = assignments(command.texts("set")), command.path("out"), timeout_of(command)
        for name in command.texts("secret"):
            if template.checked_variable(name) in params:
                raise RefrainError(Code.INVALID_INPUT, f'"{name}" cannot be both --set and --secret.', "Keep --secret.")
            self.vault.add(read_secret(name, command.environment), written)
        options = browser_options(command) | dict(zip(("http-user", "http-password"), credentials, strict=False))
        options = {name: self._option(name, text, params) for name, text in options.items()}
        given = params | {name: secret.value for name, secret in self.vault.secrets.items()}
        values: dict[str, Any] = dict(given)
        url = Drafter(values, given, self._view).url(written) if written else ""
        if out:
            check_destination(
                out, overwrite=command.flag("force"), hint="Choose another --out, or add --force to replace it."
            )
        settings, lexicon, notes = (
            load_settings(out.parent if out else command.folder),
            load_lexicon(),
            self.place.rescue(),
        )
        rendered = {name: template.render(text, values) for name, text in options.items()}
        site = urlsplit(template.render_url(url, values))
        launch = Launch(
            settings,
            self.scratch,
            rendered,
            f"{site.scheme}://{site.netloc}",
            command.flag("headed"),
            command.text("cdp"),
        )
        surface = await WebSurface.start(launch, reuse_tab=not site.scheme.startswith("http"))
        try:
            name = command.text("name") or (out.stem if out else re.sub(r"\W+", "-", site.hostname or "flow"))
            opening = Opening(name, str(command.folder), str(out or ""), command.flag("force"), params)
            recording = Recording.start(self.place.journal, opening, self.vault)
        except BaseException:
            await surface.close()
            raise
        opened = self._record(
            surface, recording, lexicon, settings, values, given, timeout, command.flag("allow_irreversible")
        )
        step = Step("open", values=(url or template.escape(surface.url),), options=options)
        data = await self._step(opened, Draft(step), command)
        recording.goal = command.text("goal")
        return data | ({"notes": notes + data.get("notes", [])} if notes else {})

    def _option(self, name: str, text: str, params: dict[str, str]) -> str:
        """A literal password among the browser's options becomes a secret, named after the option."""
        written = template.from_command_line(text, {*params, *self.vault.secrets})
        if not name.endswith("password") or not text or template.names(written) & self.vault.secrets.keys():
            return written
        secret = self.vault.named(text) or name.replace("-", "_")
        self.vault.add(Secret(secret, template.render(written, params)))
        return template.reference(secret)

    async def _look(self, opened: _Opened, command: Command, timeout: float) -> Data:
        surface = opened.surface
        if question := surface.question:
            message = f'The page is asking "{question.text}", and shows nothing else until it is answered.'
            raise RefrainError(Code.DIALOG_OPEN, message, "Answer it with `dialog accept` or `dialog dismiss`.")
        if command.verb == "screenshot":
            path = (
                command.path("file")
                or state_folder("screenshots") / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.png"
            )
            write_atomically(path, await surface.screenshot(whole=command.flag("full")))
            return {"path": str(path)}
        if command.verb == "find" and not command.text("text").strip():
            raise RefrainError(Code.INVALID_INPUT, "find needs some text.", "As in `browser find A-1042`.")
        address = opened.drafter.address(command)
        element = await opened.actor.wait_for(address, "snapshot", timeout) if address else None
        limit = None if command.flag("all") else SNAPSHOT_BYTES
        outline = await surface.outline(
            budget=limit or 10**9, element=element, interactive=command.flag("interactive"), text=command.text("text")
        )
        if command.verb == "find" and not outline.lines:
            raise RefrainError(
                Code.NOT_FOUND, f'The page does not say "{command.text("text")}".', "Try a shorter text."
            )
        return {"url": surface.url, "snapshot": self._view.snapshot(outline, limit)}

    def _status(self, opened: _Opened) -> Data:
        recording, question = opened.recording, opened.surface.question
        return {
            "session": self.place.name,
            "state": recording.state,
            "pid": os.getpid(),
            "url": opened.surface.url,
            "steps": len(recording.kept),
            "goal": recording.goal,
            "out": recording.opening.out,
            "params": list(recording.opening.params.keys() - self.vault.secrets.keys()),
            "secrets": list(self.vault.secrets),
        } | ({"dialog": vars(question)} if question else {})

    async def _close(self, opened: _Opened, command: Command) -> Data:
        recording = opened.recording
        if command.flag("discard"):
            recording.discard()
            data: Data = {"state": State.DISCARDED}
        else:
            try:
                opened.surface.allow(time.monotonic() + opened.timeout)
                await opened.stepper.catch_up(closing=True)
            except RefrainError as error:
                if error.code is Code.BROWSER_CRASHED:
                    recording.interrupt("the browser crashed")
            if self._handover:
                recording.interrupt("it was closed before the rest of the flow had run")
            data = sealed_data(recording.seal(opened.lexicon, command.path("out"), force=command.flag("force")))
        await self.end("it was closed")
        return data
