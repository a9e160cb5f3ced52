"""A session from `open` to `close`. Each command gives plain data, which the layers above render."""

from __future__ import annotations

import os
import time
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path
from typing import Any

from refrain.acting.action import Outcome, TargetError
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.files import check_destination
from refrain.flow.model import Step
from refrain.recorder.entry import Entry
from refrain.recorder.recording import Recording, RecordingState
from refrain.replayer.interpreter import Interpreter
from refrain.replayer.prepare.inputs import Inputs
from refrain.replayer.run import Run
from refrain.session import step_summary, steps
from refrain.session.commands import Command
from refrain.session.directory import SessionDir, sealed_data
from refrain.session.draft import Draft
from refrain.session.handover import Handover
from refrain.session.opened import Opened
from refrain.session.opening import join, start
from refrain.session.options import timeout_of
from refrain.session.snapshot import apps, look
from refrain.surfaces.protocol import OutlinePart
from refrain.vault import Vault

Data = dict[str, Any]
_OWN_WORDS = ("verb", "state", "path", "session", "secrets", "params")
_CRASHES = {Code.BROWSER_CRASHED: "browser", Code.APP_CRASHED: "desktop"}


class Session:
    def __init__(self, directory: SessionDir, scratch: Path) -> None:
        self.directory, self.scratch = directory, scratch
        self.vault = Vault()
        self.ended = False
        self._opened: Opened | None = None
        self._handover: Handover | None = None

    @property
    def is_open(self) -> bool:
        return self._opened is not None

    @property
    def idle_timeout(self) -> float:
        return self._opened.settings.idle_timeout if self._opened else 0

    @property
    def is_in_use_by_hand(self) -> bool:
        """Whether a person has done something since this was last asked."""
        user_recorders = (
            [side.user_recorder for side in self._opened.sides.values() if side.user_recorder] if self._opened else []
        )
        busy = any(user_recorder.is_busy for user_recorder in user_recorders)
        for user_recorder in user_recorders:
            user_recorder.is_busy = False
        return busy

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
            if isinstance(error, TargetError) and error.data is None and self._opened:
                for element, why in error.candidates:
                    ref = self._opened.view.ref(OutlinePart(element.role, element.name, handle=element.handle))
                    error.message += f"\n- {element} [ref={ref}]" + (f": {why}" if why else "")
            if error.code in _CRASHES and self._opened:
                await self._note_crash(self._opened, error)
            error.message, error.hint = self.vault.mask(error.message), self.vault.mask(error.hint)
            raise error from None
        return data

    async def end(self, why: str) -> None:
        self.ended = True
        if opened := self._opened:
            self._opened = None
            with suppress(OSError):
                opened.recording.interrupt(why)
            await opened.close()

    async def _note_crash(self, opened: Opened, error: RefrainError) -> None:
        surface = _CRASHES[error.code]
        if surface == opened.owner:
            opened.recording.interrupt(f"the {'browser' if surface == 'browser' else 'application'} crashed")
            error.hint = f"Nothing was restarted. Run `{surface} close` to keep the steps so far as a draft."
        elif surface in opened.sides:
            await opened.remove(surface)
            opened.recording.note(f"The {surface} part crashed. Its steps up to there are in the flow.")
            error.hint = f"The recording goes on. `{surface} open` starts it again."

    async def _execute(self, command: Command) -> Data:
        if command.name == "apps":
            return await apps()
        if not (opened := self._opened):
            if command.name != "open":
                raise RefrainError(Code.NO_SESSION, "The session is still starting.", "Wait for `open` to return.")
            return await self._open_or_end(command)
        timeout = timeout_of(command, opened.timeout)
        await opened.turn_to(command.surface)
        if goal := command.text("text" if command.name == "goal" else "goal"):
            opened.recording.set_goal(goal)
        match command.name:
            case "open":
                return await self._join(opened, command)
            case "close":
                return await (self._close if command.surface == opened.owner else self._leave)(opened, command)
            case "status":
                return self._status(opened)
            case "goal":
                return {"goal": opened.recording.goal}
            case "resume":
                return await self._resume(opened, command)
            case "undo":
                return {"undone": opened.recording.undo()}
        opened.surface.set_deadline(time.monotonic() + timeout)
        match command.name:
            case "tab" | "windows" if not (command.text("id") or command.text("title")):
                return await opened.surface.listing()
            case "snapshot" | "find" | "screenshot":
                return await look(opened, command, timeout)
        return await self._told(opened, *await steps.take(opened, command))

    async def _join(self, opened: Opened, command: Command) -> Data:
        side = opened.sides.get(command.surface)
        if side and not getattr(side.surface, "exited", False):
            self._require_closed()
        opened.recording.gate.admit_action()
        step = await join(opened, command, self.scratch)
        try:
            return await self._first_step(opened, step, command)
        except Exception:
            if command.surface != opened.owner:
                await opened.remove(command.surface)
            raise

    async def _leave(self, opened: Opened, command: Command) -> Data:
        """Closing a part never ends the recording that it joined."""
        side, name = opened.sides.get(command.surface), command.surface
        if command.text("out"):
            raise RefrainError(Code.INVALID_INPUT, "This is part of a recording.", f"Use `{opened.owner} close --out`.")
        if side and command.flag("discard"):
            opened.recording.drop(side.step_recorder.places)
        elif side:
            with suppress(RefrainError):
                await side.catch_up(opened.timeout, closing=True)
            opened.recording.add(Entry(Step("close", on=name)))
        await opened.remove(name)
        return {"state": opened.recording.state, "closed": name, "owner": opened.owner}

    async def _first_step(self, opened: Opened, step: Step, command: Command) -> Data:
        data = await self._told(opened, Draft(step), await steps.take_draft(opened, Draft(step), command))
        if command.flag("watch") or command.flag("headed"):
            await opened.side.watch()
        if viewer := getattr(opened.surface, "viewer", None):
            data["vnc"] = f"{viewer.host}:{viewer.port}, password {viewer.password}"
        return data

    async def _told(self, opened: Opened, draft: Draft, outcome: Outcome) -> Data:
        if self._handover:
            self._handover.note(outcome)
        return await step_summary.tell(draft.step, outcome, opened.surface, opened.view, opened.lexicon)

    def _require_closed(self) -> None:
        if self._opened:
            message = f'The session "{self.directory.name}" is already open.'
            raise RefrainError(Code.IN_USE, message, "Go on in it, `close` it, or give another --session.")

    async def _hand_over(self, inputs: Inputs) -> Data:
        run, surfaces, handover = Run(inputs, self.vault), None, None
        try:
            run.load()
            run.prepare()
            run.preflight.require(run.about())
            run.result.notes += self.directory.rescue()
            with run.going():
                surfaces = await run.resources.surfaces(run.plan, self.scratch)
                interpreter = Interpreter(run.plan, surfaces, run.result)
                self._handover = handover = Handover(run, surfaces, interpreter)
                await interpreter.run()
            return run.finished()
        except Exception as failure:
            error = run.failed(failure)
            if surfaces and handover and handover.can_repair(error):
                recording = Recording.start(self.directory.journal, handover.opening(), self.vault)
                fence, name = interpreter.gate.fence, self.directory.name
                self._opened = opened = Opened(
                    recording, run.program.settings, fence, run.plan.values, name=name, timeout=inputs.timeout
                )
                await self._take_over(opened, handover)
                opened.owner = run.program.surface
                handover.stopped(self._opened.recording, error, self.directory.name)
            raise error from None
        finally:
            self.ended = self._opened is None
            if surfaces and self.ended:
                await surfaces.close()

    async def _take_over(self, opened: Opened, handover: Handover) -> None:
        """The replay may have started or ended an application since it last stopped."""
        inputs = handover.run.inputs
        surfaces = handover.surfaces
        for name, surface in (("browser", surfaces.browser), ("desktop", surfaces.desktop)):
            if surface is None:
                opened.sides.pop(name, None)
            elif name not in opened.sides or opened.sides[name].surface is not surface:
                side = opened.add(surface, approved=inputs.allow_irreversible)
                if inputs.headed and name == "browser":
                    await side.watch()

    async def _resume(self, opened: Opened, command: Command) -> Data:
        if not (handover := self._handover):
            raise RefrainError(
                Code.INVALID_INPUT, "No replay is waiting.", "Start one with `refrain replay --hand-over`."
            )
        if out := command.path("out"):
            check_destination(out, overwrite=command.flag("force"))
        await opened.side.catch_up(opened.timeout, closing=True)
        handover.settle_stop(opened.recording, retry=command.flag("retry"), drop=command.flag("drop"))
        try:
            try:
                async with opened.surface.unwatched():
                    data = await handover.resume()
            finally:
                await self._take_over(opened, handover)
        except Exception as failure:
            error = handover.run.failed(failure)
            if handover.can_repair(error):
                handover.stopped(opened.recording, error, self.directory.name)
            else:
                self._handover = None
            raise error from None
        self._handover = None
        sealed = await self._close(opened, command)
        return data | {"path": sealed["path"], "notes": [*data["notes"], *sealed["notes"]]}

    async def _open_or_end(self, command: Command) -> Data:
        """An `open` that fails leaves no session behind."""
        try:
            notes: list[str] = []
            self._opened, step = await start(command, self.directory, self.scratch, self.vault, notes)
            data = await self._first_step(self._opened, step, command)
            self._opened.recording.goal = command.text("goal")
            return data | ({"notes": notes + data.get("notes", [])} if notes else {})
        except Exception:
            if self._opened:
                self._opened.recording.discard()
            await self.end("it could not be opened")
            raise

    def _status(self, opened: Opened) -> Data:
        recording, gate = opened.recording, opened.recording.gate
        side = opened.sides.get(opened.on) or opened.sides.get(opened.owner)
        if side and side.step_recorder.on == "browser":
            side.surface.set_deadline(time.monotonic() + opened.timeout)  # raises if it has crashed
        dialog = side.surface.dialog if side else None
        return {
            "session": self.directory.name,
            "state": recording.state,
            "pid": os.getpid(),
            "url": side.surface.url if side else "",
            "surfaces": list(opened.sides),
            "steps": len(recording.undoable),
            "goal": recording.goal,
            "vision": "unchecked" if gate.unchecked_surface else "unlocked" if gate.is_open else "locked",
            "out": recording.header.out,
            "params": list(recording.header.params.keys() - self.vault.secrets.keys()),
            "secrets": list(self.vault.secrets),
        } | ({"dialog": vars(dialog)} if dialog else {})

    async def _close(self, opened: Opened, command: Command) -> Data:
        recording = opened.recording
        if command.flag("discard"):
            recording.discard()
            data: Data = {"state": RecordingState.DISCARDED}
        else:
            for side in list(opened.sides.values()):
                try:
                    await side.catch_up(opened.timeout, closing=True)
                    side.surface.set_deadline(time.monotonic() + opened.timeout)
                except RefrainError as error:
                    if error.code in _CRASHES:
                        await self._note_crash(opened, error)
            if self._handover:
                recording.interrupt("it was closed before the rest of the flow had run")
            data = sealed_data(recording.seal(opened.lexicon, command.path("out"), force=command.flag("force")))
        await self.end("it was closed")
        return data
