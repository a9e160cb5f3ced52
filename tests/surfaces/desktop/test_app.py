"""How long Refrain waits for an application to start, on a clock that the test moves."""

import asyncio
from types import SimpleNamespace

import pytest

from refrain.surfaces.desktop import app
from refrain.surfaces.desktop.node import AccessibleNode, Rect, Window

BOX = Rect(0, 0, 90, 90)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    async def sleep(seconds):
        clock.now += seconds

    clock.sleep, clock.monotonic = sleep, lambda: clock.now
    monkeypatch.setattr(app, "time", clock)
    return clock


@pytest.mark.parametrize(
    ("works_until", "ready_at", "opened_at"),
    [(8, 8, 8), (8, 9.5, 9.5), (8, 99, 10), (99, 99, 30)],
    ids=["at work", "idle for a moment", "idle for good", "never done"],
)
def test_a_splash_screen_is_waited_past_while_the_application_works(clock, works_until, ready_at, opened_at):
    async def roots():
        await clock.sleep(0.25)
        inside = AccessibleNode("inside", "button" if clock.now >= ready_at else "text", "Books", box=BOX)
        return (AccessibleNode("top", "window", "Books", box=BOX, children=(inside,)),)

    async def windows():
        return [Window(1, 1, "Books", BOX)]

    program = SimpleNamespace(name="books", owns=bool, note_window=bool, exit_info=lambda: None)
    program.is_working = lambda: clock.now < works_until
    access, screen = SimpleNamespace(roots=roots), SimpleNamespace(windows=windows)
    asyncio.run(app.App(SimpleNamespace(access=access, screen=screen, program=program)).await_window(30))
    assert clock.now == pytest.approx(opened_at, abs=0.3)
