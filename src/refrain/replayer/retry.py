"""Tries a replay or a row again while its site is away, provided that it surely wrote nothing."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from refrain import log
from refrain.durations import in_words
from refrain.errors import RefrainError
from refrain.replayer.outage import Outage, outage_behind, pause_after, unmended
from refrain.replayer.prepare.inputs import BoundInputs
from refrain.replayer.stop import Stopper, checkpoint
from refrain.settings import RETRY_FOR

if TYPE_CHECKING:
    from refrain.replayer.interpreter import Interpreter
    from refrain.replayer.result import RunResult
    from refrain.surfaces.observation import Request

T = TypeVar("T")
_RETRY_FOR_SILENCE = 20.0  # seconds, by default, for a site that has never answered: its address may be mistyped
_MOST_GIVEN_UP = 5  # rows in a row. Fewer may each have a page that never loads, and must not hold up the rest
_LOOK_FOR_HALT = 0.2  # seconds


class Backoff:
    """What a run knows of its site being away. Its workers share it, so they wait together, on one budget."""

    def __init__(self, bound_inputs: BoundInputs, stopper: Stopper) -> None:
        given = bound_inputs.inputs.retry_for
        self.chosen = bound_inputs.program.settings.retry_for if given is None else given
        self.tell: Callable[[str], None] = lambda line: log.trace("retry", "{}", line)
        self.needless: set[str] = set()  # requests that failed in a try that worked
        self._stopper, self._vault = stopper, bound_inputs.vault
        self._since: float | None = None  # when the outage began
        self._until = 0.0
        self.has_answered = self.has_given_up = False
        self._given_up: list[str] = []  # the page of each row that this outage has failed

    @property
    def budget(self) -> float:
        if self.chosen is not None:
            return self.chosen
        return RETRY_FOR if self.has_answered else _RETRY_FOR_SILENCE

    async def wait(self, admit: Callable[[], float]) -> None:
        """Returns once the next try is due, and `admit` has no more seconds to add."""
        while (left := max(0, self._until - time.monotonic()) or admit()) > 0:
            checkpoint()
            await asyncio.sleep(min(left, _LOOK_FOR_HALT))
            self._stopper.check()

    def site_is_there(self) -> None:
        self._since, self.has_answered, self._given_up = None, True, []

    def site_is_away(self, outage: Outage, error: RefrainError, since: float) -> bool:
        """Returns whether there is time for another try. If not, `error` says so. The caller has failed `since`."""
        self.has_answered |= not outage.is_silent
        self._since = min(since, self._since or since)
        now, budget = time.monotonic(), self.budget
        if (pause := pause_after(now - self._since, budget, outage.retry_after)) is None:
            self._give_up(outage, error, asks_too_much=outage.retry_after > 0 and now - self._since < budget)
            return False
        if now >= self._until:
            limit = f"for {in_words(budget - (now - self._since))} more (--retry-for)"
            self.tell(self._vault.mask(f"The site is away: {outage.what}. Next try in {in_words(pause)}, {limit}."))
        self._until = max(self._until, now + pause)
        return True

    def _give_up(self, outage: Outage, error: RefrainError, *, asks_too_much: bool) -> None:
        if asks_too_much:
            why = f"The site asks to be left for {in_words(outage.retry_after)}, which is longer than Refrain waits"
        else:
            why = f"The site was still away after {in_words(self.budget)}"
        error.message += f"\n{why}: {outage.what}."
        later = "Run it again later. To wait longer, raise --retry-for or the setting retry_for."
        error.hint = f"Check the address, and that the site is up. {later}" if not self.has_answered else later
        may_be_one_page = outage.page and outage.page not in self._given_up and not outage.retry_after
        self._given_up.append(outage.page)
        if not may_be_one_page or len(self._given_up) >= _MOST_GIVEN_UP:
            self.has_given_up = True
            self._stopper.halt(RefrainError(error.code, f"{why}: {outage.what}.", error.hint))


class Retry:
    """The tries of one replay, row or item."""

    def __init__(self, backoff: Backoff, admit: Callable[[], float] = float) -> None:
        """`admit` is that of a rate limit."""
        self._backoff, self._admit = backoff, admit
        self.tries, self.outage = 0, Outage("")
        self._since: float | None = None
        self._watched: tuple[Interpreter, RunResult] | None = None
        self._saved_before: set[str] = set()  # the files of the tries that failed
        self._decided: tuple[RefrainError, bool] | None = None

    async def run(self, attempt: Callable[[], Awaitable[T]], undo: Callable[[], Awaitable[None]]) -> T:
        """Makes tries until one does not meet an outage. `undo` discards what a failed one has left behind."""
        while True:
            await self._backoff.wait(self._admit)
            self.tries, self._watched = self.tries + 1, None
            try:
                outcome = await attempt()
            except RefrainError as error:
                if not self.follows(error):
                    raise
                assert self._watched
                self.discard(self._watched[1])
                await undo()
            else:
                self._note_success()
                return outcome

    def watch(self, interpreter: Interpreter, result: RunResult) -> None:
        """A try names each interpreter that it makes. A failure is taken to be the latest one's."""
        self._watched, interpreter.retry = (interpreter, result), self

    def stop_watching(self) -> None:
        """For a try that has come far enough: none follows it, however it ends."""
        self._note_success()
        self._watched = None

    def follows(self, error: RefrainError) -> bool:
        """Whether another try follows this failure. Ask before doing what only a final failure calls for."""
        if not self._decided or self._decided[0] is not error:
            self._decided = error, self._decide(error)
        return self._decided[1]

    async def wait_out(self, error: RefrainError) -> Outage | None:
        """For an item of a loop with no key, which the try takes again by itself. Gives the outage once that is due."""
        if self._backoff.chosen == 0 or not (outage := self.outage_behind(error)):
            return None
        if self._backoff.site_is_away(outage, error, time.monotonic()):
            with suppress(RefrainError):  # another worker has given up meanwhile
                await self._backoff.wait(float)
                return outage
        self._decided = error, False
        return None

    @property
    def has_given_up(self) -> bool:
        """Whether no further item should wait for the site."""
        return self._backoff.has_given_up

    def discard(self, tried: RunResult) -> None:
        """Removes the pictures of a failed try now, and its files once another has worked."""
        assert self._watched
        self._saved_before.update(tried.files)
        screenshots = self._watched[0].surfaces.resources.screenshots
        screenshots.discard(each for step in tried.steps for each in step["pictures"])

    def note_site_is_there(self) -> None:
        self._backoff.needless |= set(map(str, unmended([request for request, _ in self._history()])))
        self._backoff.site_is_there()

    def outage_behind(self, error: RefrainError) -> Outage | None:
        if not self._watched:
            return None
        interpreter = self._watched[0]
        return outage_behind(
            error.code,
            interpreter.last_result,
            self._history(),
            self._backoff.needless,
            sign_in_may_have_failed=interpreter.runtime.gate.sign_in.may_have_failed,
        )

    @property
    def notes(self) -> list[str]:
        return [f"It had {self.tries} tries, as the site was away: {self.outage.what}."] if self.tries > 1 else []

    def _decide(self, error: RefrainError) -> bool:
        if not self._watched or self._watched[1].writes or self._backoff.chosen == 0:
            return False
        if not (outage := self.outage_behind(error)):
            self._backoff.site_is_there()
            return False
        self.outage, self._since = outage, self._since or time.monotonic()
        return self._backoff.site_is_away(outage, error, self._since)

    def _history(self) -> list[tuple[Request, str]]:
        browser = self._watched[0].surfaces.browser if self._watched else None
        return browser.history.of_this_page() if browser else []

    def _note_success(self) -> None:
        self.note_site_is_there()
        saved = self._watched[1].files if self._watched else []
        for path in self._saved_before.difference(saved):  # as when the site puts the time into a file's name
            with suppress(OSError):  # the job is done all the same
                Path(path).unlink()
        self._saved_before.clear()
