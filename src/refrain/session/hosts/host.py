"""Holds a named session before, while and after it is open. The daemon and the embedded host both use it."""

from __future__ import annotations

from collections.abc import Awaitable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.session import snapshot
from refrain.session.commands import Command
from refrain.session.directory import SessionDir
from refrain.session.options import timeout_of
from refrain.session.session import Data, Session, already_open
from refrain.vault import Vault

if TYPE_CHECKING:
    from refrain.replayer.prepare.inputs import Inputs
    from refrain.replayer.run import Run
    from refrain.replayer.stop import Stopper
    from refrain.surfaces.web.driver import EarlyDriver

_OWN_WORDS = ("verb", "state", "path", "session", "secrets", "params")  # keys whose values no page or user wrote


class SessionHost:
    """Each command gives plain data, which the layers above render. No secret is in that data, or in an error."""

    def __init__(self, directory: SessionDir, scratch: Path, driver: EarlyDriver | None = None) -> None:
        self.directory, self.scratch, self.vault = directory, scratch, Vault()
        self._driver = driver
        self.session: Session | None = None
        self.stopper: Stopper | None = None  # of the replay that it has begun
        self.ended = False

    @property
    def idle_timeout(self) -> float:
        return self.session.context.settings.idle_timeout if self.session else 0

    async def execute(self, command: Command) -> Data:
        return await self._masked(self._execute(command))

    async def hand_over(self, inputs: Inputs, breaks: Sequence[str] = ()) -> Data:
        """Replays a flow. The session stays open at a step that stops, for repair; or at the first of the `breaks`."""
        if self.session:
            raise already_open(self.directory.name)
        return await self._masked(self._run_to_break(inputs, breaks) if breaks else self._hand_over(inputs))

    async def unlisted_page(self) -> str:
        """Lists the page that a batch has come to, if none of its commands has."""
        return self.vault.mask(await self.session.unlisted_page()) if self.session else ""

    async def end(self, why: str) -> RefrainError | None:
        session, self.session, self.ended = self.session, None, True
        return await session.end(why) if session else None

    async def _execute(self, command: Command) -> Data:
        command.spec.check(command.given)
        if command.name == "apps":
            return await snapshot.apps(timeout_of(command))
        if not (session := self.session):
            return await self._open(command)
        try:
            data = await session.execute(command)
        finally:
            error = await self._close(session) if session.is_closed else None
        if error:
            if "path" in data:
                error.message, error.data = f"{error.message} The flow is in {data['path']}.", {"path": data["path"]}
            if data.get("writes"):  # of the replay that `resume` has finished
                error.written, error.delivered = True, Delivered.YES
            raise error
        return data

    async def _close(self, session: Session) -> RefrainError | None:
        """A daemon that has started a driver replies first, and closes the browser as it ends."""
        if not (self._driver and session.can_end_later):
            return await self.end("it was closed")
        self.ended = True
        await session.context.runtime.tools.close()
        return None

    async def _open(self, command: Command) -> Data:
        """An `open` that fails leaves no session behind."""
        if command.name != "open":
            raise RefrainError(Code.NO_SESSION, "The session is still starting.", "Wait for `open` to return.")
        try:
            self.session, step, notes = await Session.start(
                command, self.directory, self.scratch, self.vault, self._driver
            )
            data = await self.session.take_first_step(step, command)
        except BaseException:  # also when it is cancelled
            if self.session:
                self.session.context.recording.discard()
            await self.end("it could not be opened")
            raise
        self.session.context.recording.goal = command.text("goal")
        return data | ({"notes": notes + data.get("notes", [])} if notes else {})

    async def _hand_over(self, inputs: Inputs) -> Data:
        from refrain.session.handover import Handover, replay_until_stop  # only a replay loads the replayer

        try:
            ending = await replay_until_stop(self._new_run(inputs), self.directory, self.scratch)
            if not isinstance(ending, Handover):
                return ending
            self.session = Session(ending.new_context(self.directory), self.scratch)
            await self.session.take_over(ending)
            raise ending.announce(self.session.context)
        finally:
            self.ended = self.session is None

    async def _run_to_break(self, inputs: Inputs, breaks: Sequence[str]) -> Data:
        from refrain.replayer.debugger import Pause
        from refrain.session.stepping import SteppedReplay, SteppedSession

        try:
            stepped = SteppedReplay(self._new_run(replace(inputs, retry_for=0)), breaks)
            if not isinstance(pause := await stepped.next_pause(), Pause):
                return pause
            self.session = session = SteppedSession(stepped, pause, self.directory.name, self.scratch)
            raise session.at_break()
        finally:
            self.ended = self.session is None

    def _new_run(self, inputs: Inputs) -> Run:
        from refrain.replayer.run import Run

        run = Run(inputs, self.vault)
        self.stopper = run.stopper
        return run

    async def _masked(self, work: Awaitable[Data]) -> Data:
        try:
            plain = await work
            # What the caller asked to read loses only the flow's own secrets.
            asked = {key: self.vault.mask_outputs(plain[key]) for key in ("value", "outputs") if key in plain}
            data: Data = self.vault.mask_all(plain, _OWN_WORDS) | asked
        except Exception as failure:
            error = as_refrain_error(failure)
            if self.session:
                await self.session.explain(error)
            error.message, error.hint = self.vault.mask(error.message), self.vault.mask(error.hint)
            raise error from None
        return data
