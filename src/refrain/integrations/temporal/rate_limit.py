"""Limits how often a worker begins a row on a site (`refrain worker --rate`)."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Iterable
from urllib.parse import urlsplit

from refrain.errors import Code, RefrainError

_SECONDS = {"s": 1, "m": 60, "h": 3600}


class RateLimiter:
    def __init__(self, rates: Iterable[str]) -> None:
        self._gaps: dict[str, float] = {}
        for rate in rates:
            if not (hit := re.fullmatch(r"([\w.-]+)=([1-9]\d{0,5})/([smh])", rate)):
                hint = "Write HOST=N/s, /m or /h, as in --rate shop.example=30/m."
                raise RefrainError(Code.INVALID_INPUT, f'"{rate}" is not a rate.', hint)
            self._gaps[hit[1].lower()] = _SECONDS[hit[3]] / int(hit[2])
        self._next = dict.fromkeys(self._gaps, 0.0)

    async def wait(self, origin: str) -> None:
        if (host := urlsplit(origin).hostname or "") in self._gaps:
            while (early := self._next[host] - time.monotonic()) > 0:
                await asyncio.sleep(early)
            self._next[host] = time.monotonic() + self._gaps[host]
