"""An open session, from `open` to `close`: its surfaces, and what each command does with them."""

from __future__ import annotations

import datetime
import json
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from refrain.acting.fence.fence import Fence
from refrain.acting.locate.errors import TargetError
from refrain.acting.result import StepResult
from refrain.acting.steps.call import ToolServers
from refrain.credentials import mask_of
from refrain.errors import Code, RefrainError, did_you_mean
from refrain.files import check_destination
from refrain.flow.model import Step
from refrain.flow.params import date_variables
from refrain.flow.verbs import BROWSER, DESKTOP
from refrain.lexicon import load_lexicon
from refrain.recorder.entry import Entry, JournalHeader
from refrain.recorder.recording import Recording, RecordingState
from refrain.session import snapshot
from refrain.session.commands import Command
from refrain.session.context import SessionContext
from refrain.session.directory import SessionDir, sealed_data
from refrain.session.done_items import with_done_items
from refrain.session.draft import Draft
from refrain.session.open_command import OpenCommand
from refrain.session.options import timeout_of, tls_of
from refrain.session.step_summary import changes_of, summarise
from refrain.session.surface_session import SurfaceSession
from refrain.settings import STEP_TIMEOUT, load_settings
from refrain.surfaces.protocol import LiveSurface, OutlinePart
from refrain.vault import Vault

if TYPE_CHECKING:
    from refrain.session.handover import Handover
    from refrain.surfaces.web.driver import EarlyDriver

Data = dict[str, Any]
_CRASHES = {Code.BROWSER_CRASHED: BROWSER, Code.APP_CRASHED: DESKTOP}


class Session:
    def __init__(self, context: SessionContext, scratch: Path) -> None:
        self.context, self._recording, self._scratch = context, context.recording, scratch
        self.is_closed = False
        self._keeps_nothing = False  # its browser is its own, and has no profile to save
        self._surfaces: dict[str, SurfaceSession] = {}
        self._owner = ""  # the surface that opened the recording, and whose `close` ends it
        self._current = ""  # the surface of the command under way
        self._handover: Handover | None = None  # the replay that waits for `resume`

    @classmethod
    async def start(
        cls, command: Command, directory: SessionDir, scratch: Path, vault: Vault, driver: EarlyDriver | None
    ) -> tuple[Session, Step, list[str]]:
        """Starts a surface and a recording. Also returns the step that opens the surface, and notes for the caller."""
        opening, out = OpenCommand(command, vault, {}), command.path("out")
        if out:
            check_destination(out, overwrite=command.flag("force"))
        settings = load_settings(command.folder, *([out.parent] if out else []))
        fence, notes = Fence(settings.policy, load_lexicon()), directory.rescue()
        surface, step = await opening.start_surface(settings, fence, scratch, driver)
        try:
            name = command.text("name") or (out.stem if out else opening.flow_name)
            header = JournalHeader(name, str(command.folder), str(out or ""), command.flag("force"), opening.params)
            servers = settings.with_tls(tls_of(command)).servers
            recording, tools = Recording.start(directory.journal, header, vault), ToolServers(servers)
            context = SessionContext(directory.name, recording, settings, fence, tools, opening.values, STEP_TIMEOUT)
        except BaseException:
            await surface.close()
            raise
        context.vision.is_automatic = command.text("vision") == "auto"
        if key := command.environment.get("REFRAIN_MODEL_KEY"):  # the daemon does not inherit it
            context.vision.give_key(key)
        session = cls(context, scratch)
        session._keeps_nothing = not (command.text("profile") or command.text("cdp"))
        session._add(surface, approved=command.flag("allow_irreversible"))
        return session, step, notes

    @property
    def current(self) -> SurfaceSession:
        """The surface that the command under way is for."""
        if self._current not in self._surfaces:
            hint = f"`{self._current} open` joins this recording."
            raise RefrainError(Code.NO_SESSION, f"This session has no {self._current} open.", hint)
        return self._surfaces[self._current]

    @property
    def can_end_later(self) -> bool:
        """Whether nothing that the caller does next can depend on the end of its surfaces."""
        return self._keeps_nothing and self._owner == BROWSER and list(self._surfaces) == [BROWSER]

    async def execute(self, command: Command) -> Data:
        timeout = self._timeout(command)
        await self._turn_to(command.surface, timeout)
        if goal := command.text("text" if command.name == "goal" else "goal"):
            self._recording.set_goal(goal)
        about_the_session: dict[str, Callable[[Command], Awaitable[Data]]] = {
            "open": self._join,
            "close": self._close if command.surface == self._owner else self._leave,
            "status": self._status,
            "goal": self._goal,
            "undo": self._undo,
            "for-each": self._for_each,
            "end": self._end_loop,
            "resume": self._resume,
            "step": self._step,
            "vars": self._vars,
        }
        if handler := about_the_session.get(command.name):
            return await handler(command)
        current = self.current
        current.surface.set_deadline(time.monotonic() + timeout)
        if command.name in ("tab", "windows") and not (command.text("id") or command.text("title")):
            return await current.surface.listing()
        if snapshot.is_a_look(command):
            return await snapshot.look(self.context, current.actor, command, timeout)
        step, result = await current.steps.record(command)
        if step.verb != "screenshot":
            return await self._summary(step, result, command)
        self.context.vision.shown = None if command.flag("full") else await current.actor.pixel_finder.screen()
        return {"path": result.value}

    async def take_first_step(self, step: Step, command: Command) -> Data:
        """Takes the `open` step of the surface that has just been started."""
        current = self.current
        data = await self._summary(step, await current.steps.take(Draft(step), command), command)
        if command.flag("watch") or command.flag("headed"):
            await current.watch_user()
        if viewer := getattr(current.surface, "viewer", None):
            data["vnc"] = f"{viewer.host}:{viewer.port}, password {viewer.password}"
        return data

    async def unlisted_page(self) -> str:
        view, shown = self.context.view, self._surfaces.get(self._current)
        if self.is_closed or not (view.owes_page and shown) or shown.has_exited or shown.surface.dialog:
            return ""
        with suppress(RefrainError):  # the next command tells of a crash, or of a place that is forbidden
            shown.surface.set_deadline(time.monotonic() + self.context.timeout)
            self.context.runtime.fence.check_place(shown.surface.url)
            return await changes_of(shown.surface, view, new_page=True)
        return ""

    async def take_over(self, handover: Handover) -> None:
        """Records on a replay's surfaces. It may have started or ended an application since it last stopped."""
        self._handover, inputs = handover, handover.run.inputs
        for name, surface in ((BROWSER, handover.surfaces.browser), (DESKTOP, handover.surfaces.desktop)):
            if surface is None:
                self._surfaces.pop(name, None)
            elif name not in self._surfaces or self._surfaces[name].surface is not surface:
                added = self._add(surface, approved=inputs.allow_irreversible)
                if inputs.headed and name == BROWSER:
                    await added.watch_user()
        self._owner = handover.run.program.surface

    def was_used_by_hand(self) -> bool:
        """Whether a person has done something since this was last asked."""
        recorders = [each.steps.user_recorder for each in self._surfaces.values() if each.steps.user_recorder]
        was_busy = any(recorder.is_busy for recorder in recorders)
        for recorder in recorders:
            recorder.is_busy = False
        return was_busy

    async def explain(self, error: RefrainError) -> None:
        """Adds to a command's error what only the session knows: refs for its candidates, or what a crash means."""
        if isinstance(error, TargetError) and error.data is None:
            for element, why in error.candidates:
                ref = self.context.view.ref(OutlinePart(element.role, element.name, handle=element.handle))
                error.message += f"\n- {element} [ref={ref}]" + (f": {why}" if why else "")
        if error.code in _CRASHES:
            await self._note_crash(error)

    async def end(self, why: str) -> RefrainError | None:
        """Keeps an unfinished recording as interrupted. Gives the error of a profile that could not be saved."""
        with suppress(OSError):
            self._recording.interrupt(why)
        self._end_handover()
        await self.context.runtime.tools.close()
        problems = [await self._remove_and_note(name) for name in list(self._surfaces)]
        return next(filter(None, problems), None)

    def _timeout(self, command: Command) -> float:
        return timeout_of(command, self.context.timeout)

    async def _summary(self, step: Step, result: StepResult, command: Command) -> Data:
        if self._handover:
            self._handover.add_writes(result)
        surface, context = self.current.surface, self.context
        return await summarise(step, result, surface, context.view, context.lexicon, more_follow=command.more_follow)

    async def _join(self, command: Command) -> Data:
        """Opens a further surface inside the recording, which stays its owner's."""
        context, known = self.context, self._surfaces.get(command.surface)
        if known and not known.has_exited:
            raise already_open(context.name)
        self._recording.vision_gate.admit_action()
        if flag := next(filter(command.flag, ("out", "name")), ""):
            hint = f"Leave out --{flag} to join it, or give another --session."
            raise RefrainError(Code.IN_USE, f"The {self._owner} has a recording open in this session.", hint)
        declared = set(self._recording.vault.secrets)
        opening = OpenCommand(command, self._recording.vault, context.typed_values.values)
        await self._remove(command.surface)
        surface, step = await opening.start_surface(context.settings, context.runtime.fence, self._scratch)
        self._add(surface, approved=command.flag("allow_irreversible"))
        context.typed_values.add(opening.params, opening.values, declared)
        context.vision.is_automatic |= command.text("vision") == "auto"
        try:
            return await self.take_first_step(step, command)
        except Exception:
            if command.surface != self._owner:
                await self._remove(command.surface)
            raise

    async def _leave(self, command: Command) -> Data:
        """Closes a surface that joined the recording, which goes on."""
        name, leaving = command.surface, self._surfaces.get(command.surface)
        if flag := next(filter(command.flag, ("out", "force")), ""):
            hint = f"Use `{self._owner} close --{flag}`."
            raise RefrainError(Code.INVALID_INPUT, "This is part of a recording.", hint)
        if leaving and command.flag("discard"):
            self._recording.drop(leaving.journal.positions)
        elif leaving:
            with suppress(RefrainError):
                await leaving.catch_up(closing=True, timeout=self._timeout(command))
            await leaving.finish()
            self._recording.add(Entry(Step("close", on=name)))
        await self._remove(name)
        return {"state": self._recording.state, "closed": name, "owner": self._owner}

    async def _close(self, command: Command) -> Data:
        recording = self._recording
        if command.flag("discard"):
            recording.discard()
            self.is_closed = True
            return {"state": RecordingState.DISCARDED}
        for each in list(self._surfaces.values()):
            try:
                await each.catch_up(closing=True, timeout=self._timeout(command))
                each.surface.set_deadline(time.monotonic() + self._timeout(command))  # raises if it has crashed
            except RefrainError as error:
                if error.code in _CRASHES:
                    await self._note_crash(error)
            else:
                await each.finish()
        if self._handover:
            recording.interrupt("it was closed before the rest of the flow had run")
        sealed = recording.seal(self.context.lexicon, with_done_items, command.path("out"), force=command.flag("force"))
        self.is_closed = True
        return sealed_data(sealed)

    async def _status(self, _: Command) -> Data:
        recording, vault = self._recording, self._recording.vault
        shown = self._surfaces.get(self._current) or self._surfaces.get(self._owner)
        if shown and shown.name == BROWSER:
            shown.surface.set_deadline(time.monotonic() + self.context.timeout)  # raises if it has crashed
        dialog = shown.surface.dialog if shown else None
        vision = "unlocked" if recording.vision_gate.is_open else "locked"
        return {
            "session": self.context.name,
            "state": recording.state,
            "pid": os.getpid(),
            "url": shown.surface.url if shown else "",
            "surfaces": list(self._surfaces),
            "steps": len(recording.undoable),
            "goal": recording.goal,
            "vision": "unchecked" if recording.vision_gate.unchecked_surface else vision,
            "out": recording.header.out,
            "params": list(recording.header.params.keys() - vault.secrets.keys()),
            "secrets": list(vault.secrets),
        } | ({"dialog": vars(dialog)} if dialog else {})

    async def _goal(self, _: Command) -> Data:
        return {"goal": self._recording.goal}

    async def _undo(self, _: Command) -> Data:
        undone = self._recording.undo()
        self.context.loops.show_item()
        return {"undone": undone}

    async def _for_each(self, command: Command) -> Data:
        return self.context.loops.begin(command)

    async def _end_loop(self, _: Command) -> Data:
        browser = self._surfaces.get(BROWSER)
        return self.context.loops.end(browser.surface.url if browser else "")

    async def _vars(self, command: Command) -> Data:
        values, name = self.context.typed_values.values, command.text("variable")
        if name and name not in values:
            raise RefrainError(Code.INVALID_INPUT, f'There is no variable "{name}".', did_you_mean(name, values))
        names = [name] if name else [each for each in values if each not in date_variables(datetime.date.today())]
        return {"variables": self._shown({each: values[each] for each in names})}

    def _shown(self, values: Data) -> Data:
        """As plain data. The host masks any secret that stands inside another value."""
        secrets = {name: mask_of(name) for name in values.keys() & self._recording.vault.secrets.keys()}
        return dict(json.loads(json.dumps(values | secrets, default=str)))

    async def _step(self, _: Command) -> Data:
        hint = "Start one with `refrain replay FILE --break-at LINE`."
        raise RefrainError(Code.INVALID_INPUT, "No replay is waiting at a break.", hint)

    async def _resume(self, command: Command) -> Data:
        """Runs the rest of the replay that was handed over, and then closes."""
        if not (handover := self._handover):
            hint = "Start one with `refrain replay --hand-over` or `--break-at`."
            raise RefrainError(Code.INVALID_INPUT, "No replay is waiting.", hint)
        if out := command.path("out"):
            check_destination(out, overwrite=command.flag("force"))
        await self.current.catch_up(closing=True, timeout=self._timeout(command))
        handover.settle_stop(self._recording, retry=command.flag("retry"), drop=command.flag("drop"))
        try:
            try:
                async with self.current.surface.unwatched():
                    data = await handover.resume(self._timeout(command))
            finally:
                await self.take_over(handover)
        except Exception as failure:
            if handover.stops_again(failure):
                raise handover.announce(self.context) from None
            self._end_handover()
            raise handover.error from None
        self._end_handover()
        sealed = await self._close(command)
        return data | {"path": sealed["path"], "notes": [*data["notes"], *sealed["notes"]]}

    def _end_handover(self) -> None:
        if self._handover:
            self._handover.close()
        self._handover = None

    def _add(self, surface: LiveSurface, *, approved: bool) -> SurfaceSession:
        approved = approved or any(each.steps.approved for each in self._surfaces.values())
        added = SurfaceSession(self.context, surface, approved=approved)
        self._surfaces[added.name], self._current, self._owner = added, added.name, self._owner or added.name
        return added

    async def _remove(self, name: str) -> None:
        if removed := self._surfaces.pop(name, None):
            self._recording.vision_gate.checked(name)
            await removed.close()

    async def _remove_and_note(self, name: str) -> RefrainError | None:
        """For when no command may be there to fail: then `close` or the next `open` tells of the error."""
        try:
            await self._remove(name)
        except RefrainError as error:
            if not self.is_closed:
                with suppress(OSError):
                    self._recording.note(error.message)
            return error
        return None

    async def _turn_to(self, name: str, timeout: float) -> None:
        """A command comes after all that a person has done, and after what the other surface's last step set off."""
        is_a_switch = name != self._current
        for each in self._surfaces.values():
            with suppress(RefrainError):  # a crash is told to a command for that surface
                await each.catch_up(closing=is_a_switch and each.name == self._current, timeout=timeout)
        if is_a_switch:
            self._current, self.context.vision.shown = name, None
            self.context.runtime.fence.left_page()
            self._recording.vision_gate.reset()

    async def _note_crash(self, error: RefrainError) -> None:
        name = _CRASHES[error.code]
        if name == self._owner:
            self._recording.interrupt(f"the {'browser' if name == BROWSER else 'application'} crashed")
            error.hint = f"Nothing was restarted. Run `{name} close` to keep the steps so far as a draft."
        elif name in self._surfaces:
            await self._remove_and_note(name)
            self._recording.note(f"The {name} part crashed. Its steps up to there are in the flow.")
            error.hint = f"The recording goes on. `{name} open` starts it again."


def already_open(name: str) -> RefrainError:
    hint = "Go on in it, `close` it, or give another --session."
    return RefrainError(Code.IN_USE, f'The session "{name}" is already open.', hint)
