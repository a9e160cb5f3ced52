"""Keeps Python's garbage collector from searching where there is no garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collector() -> Iterator[None]:
    """For work that builds much data with no cycles in it. Searching it for some would take a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def collect_seldom() -> None:
    """For a process that is about to load Refrain. That makes many objects, and each full search takes 10 ms."""
    gc.set_threshold(50_000)
