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
from refrain.recorder.recording import Recording, State
from refrain.replayer.inputs import Inputs
from refrain.replayer.interpreter import Interpreter
from refrain.replayer.run import Run
from refrain.session import steps, telling
from refrain.session.drafting import Draft
from refrain.session.handover import Handover
from refrain.session.looks import look
from refrain.session.opened import Opened, start
from refrain.session.options import timeout_of
from refrain.session.place import Place, sealed_data
from refrain.session.verbs import Command
from refrain.surfaces.protocol import Part
from refrain.vault import Vault

Data = dict[str, Any]
_OWN_WORDS = ("verb", "state", "path", "session", "secrets", "params")


class Live:
    def __init__(self, place: Place, scratch: Path) -> None:
        self.place, self.scratch = place, scratch
        self.vault = Vault()
        self.ended = False
        self._opened: Opened | None = None
        self._handover: Handover | None = None

    @property
    def idle_timeout(self) -> float:
        return self._opened.settings.idle_timeout if self._opened else 0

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
                    ref = self._opened.view.ref(Part(element.role, element.name, handle=element.handle))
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
            await opened.close()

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
            opened.recording.aim_at(goal)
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
                return await look(opened, command, timeout)
        return await self._told(opened, *await steps.take(opened, command))

    async def _told(self, opened: Opened, draft: Draft, outcome: Outcome) -> Data:
        if self._handover:
            self._handover.note(outcome)
        return await telling.tell(draft.step, outcome, opened.surface, opened.view, opened.lexicon)

    def _require_closed(self) -> None:
        if self._opened:
            message = f'The session "{self.place.name}" is already open.'
            raise RefrainError(Code.IN_USE, message, "Use `goto` in it, `close` it, or give another --session.")

    async def _hand_over(self, inputs: Inputs) -> Data:
        run, stage, handover = Run(inputs, self.vault), None, None
        try:
            run.load()
            run.prepare()
            run.clearance.require(run.about())
            run.result.notes += self.place.rescue()
            with run.going():
                stage = await run.house.stage(run.plan, self.scratch)
                interpreter = Interpreter(run.plan, stage, run.result)
                self._handover = handover = Handover(run, interpreter)
                await interpreter.run()
            return run.finished()
        except Exception as failure:
            error = run.failed(failure)
            if stage and handover and handover.can_repair(error):
                self._opened = Opened(
                    stage.surface,
                    Recording.start(self.place.journal, handover.opening(), self.vault),
                    run.program.settings,
                    interpreter.passage.fence,
                    run.plan.values,
                    name=self.place.name,
                    timeout=inputs.timeout,
                    approved=inputs.allow_irreversible,
                )
                handover.stopped(self._opened.recording, error, self.place.name)
            raise error from None
        finally:
            self.ended = self._opened is None
            if stage and self.ended:
                await stage.close()

    async def _resume(self, opened: Opened, command: Command) -> Data:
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

    async def _open_or_end(self, command: Command) -> Data:
        """An `open` that fails leaves no session behind."""
        try:
            notes: list[str] = []
            self._opened, step = await start(command, self.place, self.scratch, self.vault, notes)
            data = await self._told(
                self._opened, Draft(step), await steps.take_draft(self._opened, Draft(step), command)
            )
            self._opened.recording.goal = command.text("goal")
            return data | ({"notes": notes + data.get("notes", [])} if notes else {})
        except Exception:
            if self._opened:
                self._opened.recording.discard()
            await self.end("it could not be opened")
            raise

    def _status(self, opened: Opened) -> Data:
        recording, question = opened.recording, opened.surface.question
        return {
            "session": self.place.name,
            "state": recording.state,
            "pid": os.getpid(),
            "url": opened.surface.url,
            "steps": len(recording.kept),
            "goal": recording.goal,
            "vision": "unchecked"
            if recording.gate.owes_a_check
            else "unlocked"
            if recording.gate.is_open
            else "locked",
            "out": recording.opening.out,
            "params": list(recording.opening.params.keys() - self.vault.secrets.keys()),
            "secrets": list(self.vault.secrets),
        } | ({"dialog": vars(question)} if question else {})

    async def _close(self, opened: Opened, command: Command) -> Data:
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
