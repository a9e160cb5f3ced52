"""Decides when a worker may sign in, so that a wrong password is tried only once."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class SignInGate:
    """Workers sign in one at a time. Those that were waiting when the same user got in then go together."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._successes = 0
        self._last_user: object = None

    @asynccontextmanager
    async def turn(self, user: object) -> AsyncIterator[None]:
        successes = self._successes
        async with self._lock:
            if successes == self._successes or user != self._last_user:
                yield
                return
        yield

    def note_success(self, user: object) -> None:
        """`user` holds all that was typed to sign in, and the site."""
        self._successes, self._last_user = self._successes + 1, user
