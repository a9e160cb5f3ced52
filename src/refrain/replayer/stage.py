"""What a run acts on: a browser's context with its actor. A batch has a stage for each worker."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from refrain.acting.actor import Actor
from refrain.acting.codes import Codes
from refrain.acting.passage import Passage
from refrain.acting.tools import Toolbox
from refrain.replayer.clearance import Clearance
from refrain.replayer.inputs import Given
from refrain.replayer.pictures import Camera
from refrain.replayer.plan import Plan
from refrain.surfaces.scratch import make_scratch, remove_scratch

if TYPE_CHECKING:
    from refrain.surfaces.web.launch import Launch, Started
    from refrain.surfaces.web.surface import WebSurface


class House:
    """What all stages of a run share."""

    def __init__(self, given: Given, clearance: Clearance, run: str) -> None:
        self.given, self.clearance = given, clearance
        self.camera, self.codes = Camera(run), Codes()
        self.tools = Toolbox(given.program.settings.servers)
        self._browser: Started | None = None

    @asynccontextmanager
    async def open(self, plan: Plan) -> AsyncIterator[None]:
        """Keeps one browser running for all stages."""
        from refrain.surfaces.web.launch import started

        async with AsyncExitStack() as stack:
            self._scratch = make_scratch()
            stack.callback(remove_scratch, self._scratch)
            stack.push_async_callback(self.tools.close)
            self._browser = await stack.enter_async_context(started(self._launch(plan)))
            yield

    async def stage(self, plan: Plan, scratch: Path | None = None) -> Stage:
        """With `scratch`, it has a browser of its own, which ends with it."""
        from refrain.surfaces.web.surface import WebSurface

        self._scratch = scratch or self._scratch
        launch = self._launch(plan)
        surface = await WebSurface.start(launch, reuse_tab=not launch.origin.startswith("http"), within=self._browser)
        return Stage(self, surface, remembers=bool(launch.cdp or launch.options.get("profile")))

    def _launch(self, plan: Plan) -> Launch:
        from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad flow never needs it

        inputs, program = plan.inputs, plan.program
        options = plan.action(program.steps[0]).options | dict(inputs.browser)
        return Launch(
            program.settings, self._scratch, options, plan.site.origin, inputs.headed, inputs.cdp, self.given.vault
        )


class Stage:
    def __init__(self, house: House, surface: WebSurface, *, remembers: bool) -> None:
        self.house, self.surface = house, surface
        self.may_be_signed_in = remembers

    def actor(self, passage: Passage) -> Actor:
        given = self.house.given
        return Actor(self.surface, passage, given.vault, self.house.tools, strict=given.inputs.strict)

    async def close(self) -> None:
        await self.surface.close()
