"""What a run acts on: a browser's context, an application, or both. A batch has such surfaces for each worker."""

from __future__ import annotations

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from refrain.acting.action import Action
from refrain.acting.steps.call import ToolServers
from refrain.errors import Code, RefrainError
from refrain.replayer.dry_files import in_scratch
from refrain.replayer.pace import Pace
from refrain.replayer.prepare.inputs import BoundInputs
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.preflight import Preflight
from refrain.replayer.records.screenshots import Screenshots
from refrain.replayer.result import RunResult
from refrain.replayer.saved_files import SavedFiles
from refrain.surfaces.protocol import Surface
from refrain.surfaces.scratch import make_scratch, remove_scratch

if TYPE_CHECKING:
    from refrain.replayer.debugger import Debugger
    from refrain.surfaces.desktop.surface import DesktopSurface
    from refrain.surfaces.web.driver import EarlyDriver
    from refrain.surfaces.web.launch import Launch, RunningBrowser
    from refrain.surfaces.web.surface import WebSurface


class RunResources:
    """What all workers of a run share: the browser, tool servers, one-time codes and screenshots."""

    def __init__(self, bound_inputs: BoundInputs, preflight: Preflight, result: RunResult) -> None:
        self.bound_inputs, self.preflight, self.result = bound_inputs, preflight, result
        self.screenshots = Screenshots(result.run)
        self.saved_files = SavedFiles()
        self.pace = Pace(bound_inputs)
        self.debugger: Debugger | None = None
        self.early_driver: EarlyDriver | None = None
        self._settings = bound_inputs.program.settings.with_tls(bound_inputs.inputs.tls)
        self.tools = ToolServers(self._settings.servers)
        self._browser: RunningBrowser | None = None

    @asynccontextmanager
    async def open(self, plan: Plan) -> AsyncIterator[None]:
        """Keeps one browser running meanwhile, in which each `surfaces` gets a context."""
        async with AsyncExitStack() as stack:
            self._scratch = make_scratch()
            stack.callback(remove_scratch, self._scratch)
            stack.push_async_callback(self.tools.close)
            if plan.program.opening:
                from refrain.surfaces.web.launch import started

                self._browser = await stack.enter_async_context(started(self._launch(plan)))
            yield

    async def surfaces(self, plan: Plan, scratch: Path | None = None) -> Surfaces:
        """Inside `open`; or else with `scratch`, for surfaces with a browser of their own, which ends with them."""
        self._scratch = scratch or self._scratch
        if not plan.program.opening:
            return Surfaces(self, None, remembers=False)
        from refrain.surfaces.web.surface import WebSurface

        launch = self._launch(plan)
        surface = await WebSurface.start(launch, reuse_tab=not launch.origin.startswith("http"), within=self._browser)
        return Surfaces(self, surface, remembers=bool(launch.cdp or launch.options.get("profile")))

    def with_files_placed(self, action: Action) -> Action:
        return in_scratch(action, self._scratch) if self.bound_inputs.inputs.dry_run else action

    async def application(self, action: Action) -> DesktopSurface:
        from refrain.acting.steps.launch import start_application

        return await start_application(action, Path(tempfile.mkdtemp(dir=self._scratch)), self.bound_inputs.vault)

    def _launch(self, plan: Plan) -> Launch:
        from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad flow never needs it

        inputs, program = plan.inputs, plan.program
        assert program.opening
        options = plan.action(program.opening).options | dict(inputs.browser)
        origin, vault = plan.site.origin, self.bound_inputs.vault
        return Launch(
            self._settings,
            self._scratch,
            options,
            origin,
            inputs.headed,
            inputs.cdp,
            vault,
            self._warm_up,
            inputs.environment,
            self.early_driver,
        )

    def _warm_up(self) -> None:
        for module in ("replayer.interpreter", "surfaces.web.surface"):
            import_module(f"refrain.{module}")
        from refrain.surfaces.web.scripts import loader

        loader()
        self.bound_inputs.program.lexicon.warm_up()


class Surfaces:
    def __init__(self, resources: RunResources, browser: WebSurface | None, *, remembers: bool) -> None:
        self.resources, self.browser = resources, browser
        self.desktop: DesktopSurface | None = None
        self.desktop_has_written = False  # the application that is open now
        self.may_be_signed_in = remembers

    def surface(self, name: str) -> Surface:
        if not (surface := self.browser if name == "browser" else self.desktop):
            raise RefrainError(Code.NOT_ACTIONABLE, "No application is open.", "The flow must pass an <open> first.")
        return surface

    async def start_application(self, action: Action) -> None:
        await self.end_application()
        self.desktop = await self.resources.application(action)

    async def quit_application(self) -> None:
        """Lets the application save and quit, after steps that went well. Raises if their work may be lost."""
        if self.desktop and not self.resources.bound_inputs.inputs.dry_run:
            ending, has_written = self.desktop.ending, self.desktop_has_written
            await ending.await_saving(has_written=has_written)
            await ending.quit(has_written=has_written)
            desktop, self.desktop, self.desktop_has_written = self.desktop, None, False
            await desktop.close()

    async def end_application(self) -> None:
        """Does not ask it to quit, since it might then save what a failed step or a dry run has left half done."""
        desktop, self.desktop = self.desktop, None
        has_written, self.desktop_has_written = self.desktop_has_written, False
        if desktop:
            try:
                await desktop.ending.await_rest(has_written=has_written)
            finally:
                await desktop.close()

    async def start_over(self) -> None:
        """For the next row of a batch."""
        await self.end_application()
        if self.browser:
            await self.browser.start_over()

    async def close(self) -> None:
        await self.end_application()
        try:
            if self.browser:
                await self.browser.close()
        except RefrainError as error:  # its profile was not saved
            self.resources.result.closing_error = error
