"""What a run acts on: a browser's context, an application, or both. A batch has a stage for each worker."""

from __future__ import annotations

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from refrain.acting.action import Action
from refrain.acting.codes import Codes
from refrain.acting.tools import Toolbox
from refrain.errors import Code, RefrainError
from refrain.replayer.clearance import Clearance
from refrain.replayer.inputs import Given
from refrain.replayer.pictures import Camera
from refrain.replayer.plan import Plan
from refrain.surfaces.protocol import Surface
from refrain.surfaces.scratch import remove_scratch
from refrain.surfaces.web import head_start

if TYPE_CHECKING:
    from refrain.acting.actor import Actor
    from refrain.acting.passage import Passage
    from refrain.surfaces.desktop.surface import DesktopSurface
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
        async with AsyncExitStack() as stack:
            self._scratch = head_start.scratch_folder()
            stack.callback(remove_scratch, self._scratch)
            stack.push_async_callback(self.tools.close)
            if plan.program.opening:
                from refrain.surfaces.web.launch import started

                self._browser = await stack.enter_async_context(started(self._launch(plan)))
            head_start.dismiss()  # a flow with no browser has not taken it
            yield

    async def stage(self, plan: Plan, scratch: Path | None = None) -> Stage:
        """With `scratch`, it has a browser of its own, which ends with it."""
        self._scratch = scratch or self._scratch
        if not plan.program.opening:
            return Stage(self, None, remembers=False)
        from refrain.surfaces.web.surface import WebSurface

        launch = self._launch(plan)
        surface = await WebSurface.start(launch, reuse_tab=not launch.origin.startswith("http"), within=self._browser)
        return Stage(self, surface, remembers=bool(launch.cdp or launch.options.get("profile")))

    async def application(self, action: Action) -> DesktopSurface:
        from refrain.acting.starting import start_application

        return await start_application(action, Path(tempfile.mkdtemp(dir=self._scratch)), self.given.vault)

    def _launch(self, plan: Plan) -> Launch:
        from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad flow never needs it

        inputs, program = plan.inputs, plan.program
        assert program.opening
        options = plan.action(program.opening).options | dict(inputs.browser)
        origin, vault = plan.site.origin, self.given.vault
        return Launch(program.settings, self._scratch, options, origin, inputs.headed, inputs.cdp, vault, self._warm_up)

    def _warm_up(self) -> None:
        for module in ("replayer.interpreter", "surfaces.web.surface"):
            import_module(f"refrain.{module}")
        self.given.program.lexicon.warm_up()


class Stage:
    def __init__(self, house: House, browser: WebSurface | None, *, remembers: bool) -> None:
        self.house, self.browser = house, browser
        self.desktop: DesktopSurface | None = None
        self.may_be_signed_in = remembers

    def surface(self, name: str) -> Surface:
        if not (surface := self.browser if name == "browser" else self.desktop):
            raise RefrainError(Code.NOT_ACTIONABLE, "No application is open.", "The flow must pass an <open> first.")
        return surface

    def actor(self, surface: Surface, passage: Passage) -> Actor:
        from refrain.acting.actor import Actor  # loaded while the browser starts

        given = self.house.given
        return Actor(surface, passage, given.vault, self.house.tools, strict=given.inputs.strict)

    async def start_application(self, action: Action) -> None:
        await self.end_application()
        self.desktop = await self.house.application(action)

    async def end_application(self) -> None:
        desktop, self.desktop = self.desktop, None
        if desktop:
            from refrain.acting.starting import let_finish

            try:
                await let_finish(desktop)
            finally:
                await desktop.close()

    async def start_over(self) -> None:
        """For the next row of a batch."""
        await self.end_application()
        if self.browser:
            await self.browser.start_over()

    async def close(self) -> None:
        await self.end_application()
        if self.browser:
            await self.browser.close()
