"""The one retry loop: it tries a step again until its element can be acted on, or the time-out passes.

    async for attempt in Retry(finder, action, mode):
        with attempt:
            element = await attempt.find()
            ...

The loop ends once the body gets through. It goes round on NotActionable and TargetError, and only if the
body has sent nothing, so no input is ever sent twice.
"""

from __future__ import annotations

import time
from types import TracebackType

from refrain import log
from refrain.acting.action import Action, Mode
from refrain.acting.deliver import Sender
from refrain.acting.locate import banners
from refrain.acting.locate.errors import TargetError
from refrain.acting.locate.find import Finder
from refrain.acting.locate.ready import QUIET_TIMEOUT, refuse_while_dialog_is_open
from refrain.acting.locate.recover import Search
from refrain.acting.result import Heal
from refrain.errors import Code, RefrainError
from refrain.flow.verbs import Trait
from refrain.surfaces.protocol import NotActionable
from refrain.targeting.element import Element

HEAL_DELAY = 0.5  # seconds that the exact thing gets to turn up on a quiet page, before a like one is taken for it
_MOST_BANNERS = 3


class Retry:
    def __init__(self, finder: Finder, action: Action, mode: Mode, sender: Sender | None = None) -> None:
        """A body that sends input must do so through `sender`."""
        self._sender, self._inputs_before = sender, sender.inputs if sender else 0
        self._surface, self._lexicon, self._action, self._mode = finder.surface, finder.lexicon, action, mode
        self._gate = finder.gate
        may_heal = mode.healing and not action.optional
        self._search = Search(finder, action.locator, action.verb, heal=may_heal) if action.locator else None
        self._started = time.monotonic()
        self._deadline = self._started + action.timeout
        self._attempts = 0
        self._has_left = False  # it has tried leaving the field that was last typed in
        self._miss: TargetError | NotActionable | None = None  # why the last attempt failed
        self._traced: set[str] = set()
        self.element: Element | None = None  # the last one that was found
        self.heals: tuple[Heal, ...] = ()
        self.notes: tuple[str, ...] = ()  # one for each banner that was closed
        self.skipped = False  # the step is optional, and was given up

    @property
    def waited(self) -> float:
        return time.monotonic() - self._started

    async def find(self) -> Element | None:
        """Looks once for the step's element. A step with no locator has none."""
        if search := self._search:
            self.element = await search.look()
            self.heals = (search.heal,) if search.heal else ()
            # Not str(element), which cuts its texts short: half a secret would not be masked.
            found = f'{self.element.role or self.element.tag} "{self.element.name}"'
            self._trace("locate", f"{found} (healed)" if self.heals else found)
        return self.element

    def restart_timeout(self) -> None:
        self._deadline = time.monotonic() + self._action.timeout
        self._surface.set_deadline(self._deadline)

    def __aiter__(self) -> Retry:
        return self

    async def __anext__(self) -> Retry:
        miss, self._miss = self._miss, None
        if self._attempts and miss is None:
            raise StopAsyncIteration
        if miss and not await self._recover(miss):
            self.skipped = True
            raise StopAsyncIteration
        self._attempts += 1
        self._surface.set_deadline(self._deadline)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if not isinstance(error, NotActionable | TargetError):
            return False
        if self._sender is None or self._sender.inputs == self._inputs_before:
            self._miss = error
            return True
        if isinstance(error, NotActionable):
            raise self._as_error(error) from None
        return False

    async def _recover(self, miss: TargetError | NotActionable) -> bool:
        """Prepares the next attempt. Returns False to skip an optional step, and raises to fail any other."""
        # A reason may quote the step's value, as in "it has no option X".
        self._trace("retry", miss.reason if isinstance(miss, NotActionable) and not self._action.values else miss.code)
        if isinstance(miss, TargetError):
            return await self._after_no_match(miss)
        error = self._as_error(miss)
        if miss.final:
            raise error from None
        return await self._wait(error, may_be_covered=miss.covered)

    async def _after_no_match(self, miss: TargetError) -> bool:
        if miss.code is Code.STALE_REF:
            raise miss
        action, search = self._action, self._search
        if search and search.passed_over:
            miss.candidates = search.passed_over
        quiet, waited = not await self._surface.busy(), self.waited
        had_its_time = (quiet and waited > min(HEAL_DELAY, action.timeout / 4)) or waited > action.timeout * 0.6
        if action.optional and miss.code is Code.NOT_FOUND and (quiet or waited > QUIET_TIMEOUT):
            return False
        if had_its_time and search and self.element is None and await search.try_harder(miss):
            self._deadline = max(self._deadline, time.monotonic() + action.timeout / 2)
            return True
        # This comes after healing, since leaving the field may send what the step itself is to send.
        if had_its_time and quiet and miss.code is not Code.AMBIGUOUS_TARGET and await self._leave_field():
            self._deadline = max(self._deadline, time.monotonic() + action.timeout / 2)
            return True
        if miss.code is Code.AMBIGUOUS_TARGET and quiet and had_its_time:
            raise miss
        return await self._wait(miss, may_be_covered=quiet)

    async def _leave_field(self) -> bool:
        """A page may show its button only once a field is left. One that shows suggestions keeps the focus."""
        action = self._action
        if not self._sender or self._has_left or self._inputs_before or action.optional or action.has(Trait.LOOKS):
            return False
        self._has_left = True
        if left := await self._surface.leave_field(unless_it_suggests=True):
            await self._surface.settle(self._deadline)
        return left

    async def _wait(self, error: RefrainError, *, may_be_covered: bool) -> bool:
        refuse_while_dialog_is_open(self._surface, self._action.verb)
        self._refuse_without_a_tree()
        if may_be_covered and (note := await self._close_banner()):
            self.notes += (note,)
            self.restart_timeout()
        elif time.monotonic() < self._deadline:
            await self._surface.pause()
        elif self._action.optional:
            return False
        else:
            raise error from None
        return True

    def _refuse_without_a_tree(self) -> None:
        """A command fails at once in such a window. A flow's target shows that a tree is due, so a replay waits."""
        action = self._action
        needs_a_tree = (action.locator and not action.bound) or action.verb == "menu"
        if self._mode.recording and needs_a_tree and self._surface.lacks_a_tree:
            message = "This window offers no accessibility tree, so no target or menu can be found in it."
            hint = "Use `desktop vision`, which two failures in a row unlock. `refrain doctor` names missing packages."
            raise TargetError(Code.NOT_FOUND, message, hint)

    async def _close_banner(self) -> str:
        action = self._action
        seeks_such_a_box = action.bound is not None and action.bound.has("overlay") and self.element is None
        if self._inputs_before:  # a widget is open, and a click elsewhere would close it
            return ""
        if self._mode.recording or action.optional or seeks_such_a_box or len(self.notes) >= _MOST_BANNERS:
            return ""
        return await banners.close_one(self._surface, self._lexicon, self._gate, action.timeout)

    def _as_error(self, miss: NotActionable) -> RefrainError:
        what = f"use the {verb}" if (verb := self._action.verb) in ("menu", "clipboard") else verb
        subject = f"{what} {self.element or ''}".strip()
        hint = "Close what covers it first." if miss.covered else "Nothing was done."
        if self._sender and self._sender.inputs:
            hint = "The step had begun. Look at the page before you try it again."
        return RefrainError(miss.code, f"Cannot {subject}: {miss.reason}.", hint)

    def _trace(self, stage: str, text: str) -> None:
        """The loop goes round many times a second, so each thing is told once."""
        if text not in self._traced:
            self._traced.add(text)
            log.trace(stage, "{}", text)


async def wait_for(finder: Finder, action: Action, mode: Mode) -> Element:
    """Retries until the action's element is there. It need not be one that can be acted on."""
    retry = Retry(finder, action, mode)
    async for attempt in retry:
        with attempt:
            await attempt.find()
    assert retry.element
    return retry.element
