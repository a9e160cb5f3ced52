"""How long Refrain waits for an application to start or to answer, on a clock that jumps to the next timer."""

import asyncio
import selectors
from types import SimpleNamespace

import pytest

from refrain.errors import RefrainError
from refrain.surfaces.desktop import app, startup
from refrain.surfaces.desktop.node import AccessibleNode, Rect, Window

BOX, NEVER = Rect(0, 0, 90, 90), 9999


class Clock(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout + 1e-9
        return []

    def monotonic(self):
        return self.now

    def run(self, waiting):
        """Returns the message of the error, if there is one."""
        loop = asyncio.SelectorEventLoop(self)
        loop.time = self.monotonic
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            try:
                runner.run(waiting)
            except RefrainError as error:
                return error.message
        return ""


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in (app, startup):
        monkeypatch.setattr(module, "time", clock)
    return clock


def books(clock, *, computes_until=0, animates=False, splash_at=0, ready_at=NEVER, silent=(0, 0), link=False):
    on_splash = "link" if link else "text"

    async def roots():
        await asyncio.sleep(silent[1] - clock.now if silent[0] <= clock.now < silent[1] else 0.1)
        inside = AccessibleNode("inside", "button" if clock.now >= ready_at else on_splash, "Books", box=BOX)
        return (AccessibleNode("top", "window", "Books", box=BOX, children=(inside,)),) * (clock.now >= splash_at)

    async def windows():
        return [Window(1, 1, "Books", BOX, frameless=link and clock.now < ready_at)] * (clock.now >= splash_at)

    program = SimpleNamespace(name="books", owns=bool, note_window=bool, exit_info=lambda: None)
    program.has_computed = lambda: clock.now < computes_until
    program.is_working = lambda: animates or program.has_computed()
    access = SimpleNamespace(roots=roots, read=lambda _: roots())
    screen = SimpleNamespace(windows=windows, drain=lambda _: roots())
    return app.App(SimpleNamespace(access=access, screen=screen, program=program))


STARTS = {
    "at work": ({"computes_until": 8, "ready_at": 8}, 8, ""),
    "idle for a moment": ({"computes_until": 8, "ready_at": 9.5}, 9.5, ""),
    "idle for good": ({"computes_until": 8}, 10, ""),
    "an idle splash with a link": ({"link": True, "ready_at": 7}, 7, ""),
    "a small window with no frame": ({"link": True}, 10, ""),
    "only animates": ({"animates": True}, 30, ""),
    "never done": ({"computes_until": NEVER}, 210, ""),
    "a late first window": ({"computes_until": 49, "splash_at": 50, "ready_at": 52}, 52, ""),
    "silent while it computes": ({"computes_until": 70, "ready_at": 75, "silent": (20, 75)}, 75, ""),
    "loads behind its window": ({"computes_until": 60, "ready_at": 40}, 62, ""),
    "computes on behind its window": ({"computes_until": NEVER, "ready_at": 10}, 20, ""),
    "quick, and computes on": ({"computes_until": NEVER, "ready_at": 3}, 3, ""),
    "no window": ({"splash_at": NEVER}, 30, "books showed no window in 30 s."),
    "hangs": ({"computes_until": 5, "silent": (4, NEVER)}, 31, "books does not answer."),
    "spins": ({"computes_until": NEVER, "silent": (4, NEVER)}, 210, "books is still computing, and does not answer."),
}


@pytest.mark.parametrize(("behaviour", "over_at", "error"), STARTS.values(), ids=STARTS)
def test_a_start_is_waited_for_while_the_application_computes(clock, behaviour, over_at, error):
    assert clock.run(startup.Startup(books(clock, **behaviour), 30).wait()) == error
    assert clock.now == pytest.approx(over_at, abs=1.1)


@pytest.mark.parametrize(("computes_until", "over_at", "fails"), [(0, 11, True), (25, 25, False)])
def test_a_step_gets_overtime_from_a_silent_application_only_if_it_computes(clock, computes_until, over_at, fails):
    silent = books(clock, computes_until=computes_until, silent=(0, 25))
    silent.deadline = 10
    assert bool(clock.run(silent.read_tree())) == fails
    assert clock.now == pytest.approx(over_at, abs=0.5)
