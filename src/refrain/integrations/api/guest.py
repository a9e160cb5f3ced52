"""A run on its caller's own page."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import Page

from refrain.errors import Code, RefrainError
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.resources import RunResources, Surfaces
from refrain.replayer.run import Run
from refrain.surfaces.scratch import make_scratch, remove_scratch
from refrain.surfaces.web.borrowed import borrow


class Guest(RunResources):
    def __init__(self, run: Run, page: Page) -> None:
        super().__init__(run.bound_inputs, run.preflight, run.result)
        self._page = page

    @asynccontextmanager
    async def open(self, plan: Plan) -> AsyncIterator[None]:
        self._scratch = make_scratch()
        try:
            yield
        finally:
            await self.tools.close()
            remove_scratch(self._scratch)

    async def surfaces(self, plan: Plan, scratch: Path | None = None) -> Surfaces:
        if not plan.program.opening:
            raise RefrainError(Code.INVALID_INPUT, "This flow opens no web page.", "Run it without `page`.")
        if stray := (
            "headed" if plan.inputs.headed else next(iter([*plan.inputs.browser, *plan.inputs.tls.options]), "")
        ):
            message = f"Your page is used as it is, so `{stray}` cannot apply."
            raise RefrainError(Code.INVALID_INPUT, message, "Leave out one of them.")
        return Surfaces(self, await borrow(self._page, self._launch(plan)), remembers=True)
