"""Implements the Surface protocol for one desktop application."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress

from refrain.errors import Code, RefrainError
from refrain.flow.model import Target
from refrain.lexicon.text import same_label
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import Desktop, VncViewer
from refrain.surfaces.desktop.capture.watcher import DesktopWatcher
from refrain.surfaces.desktop.elements import is_dialog
from refrain.surfaces.desktop.ending import Ending
from refrain.surfaces.desktop.input.devices import Devices
from refrain.surfaces.desktop.input.dispatch import Dispatcher, check_supported
from refrain.surfaces.desktop.launch import AppLaunch
from refrain.surfaces.desktop.platforms import running
from refrain.surfaces.desktop.query import DesktopQuery
from refrain.surfaces.desktop.settle import DesktopSettler
from refrain.surfaces.desktop.startup import Startup
from refrain.surfaces.observation import Dialog, Observation, Request
from refrain.surfaces.protocol import Capabilities, Edit, Found, Gesture, NotActionable, Pickup, Receipt, Selector
from refrain.targeting.element import Element
from refrain.vault import Vault


class DesktopSurface(DesktopQuery):
    capabilities = Capabilities(requests=False, markup=False, windows=True)

    def __init__(self, desktop: Desktop, vault: Vault, stack: AsyncExitStack) -> None:
        app = App(desktop)
        super().__init__(app, vault)
        self._stack, self._settler, self._devices = stack, DesktopSettler(app), Devices(app)
        self._dispatcher = Dispatcher(app, self, self._settler, self._devices)
        self._in_step = False
        self.ending = Ending(app, self._settler)

    @classmethod
    async def start(cls, launch: AppLaunch) -> DesktopSurface:
        """Returns once the application shows a window and is at rest."""
        async with AsyncExitStack() as stack:
            surface = cls(await stack.enter_async_context(running(launch)), launch.vault, AsyncExitStack())
            await Startup(surface._app, launch.timeout).wait()
            surface._settler.delivered()
            await surface.settle(surface._app.deadline)
            surface._settler.begin(surface._app.latest)
            surface._stack = stack.pop_all()
            return surface

    @property
    def dialog(self) -> Dialog | None:
        """Always None, since an application's dialog is a window with controls like any other."""
        return None

    @property
    def url(self) -> str:
        return self._app.url

    @property
    def lacks_a_tree(self) -> bool:
        return self._app.lacks_a_tree

    @property
    def exited(self) -> bool:
        return self._app.exited

    @property
    def viewer(self) -> VncViewer | None:
        return self._app.desktop.viewer

    @property
    def variables(self) -> dict[str, str]:
        """The environment variables that another program needs to reach the virtual desktop."""
        return dict(self._app.desktop.variables)

    async def look_up(self, selector: Selector, verb: str) -> Found:
        found = await super().look_up(selector, verb)
        label = selector.label or (selector.name if selector.role == "textbox" else "")
        is_a_prompt = not found.elements and self._app.prompts.learn(self._app.latest, label)
        return await super().look_up(selector, verb) if is_a_prompt else found

    async def gather(self, target: Target) -> Found:
        found = await super().gather(target)
        is_lost = target.role == "textbox" and not any(same_label(target.name, each.name) for each in found.elements)
        is_a_prompt = is_lost and self._app.prompts.learn(self._app.latest, target.name)
        return await super().gather(target) if is_a_prompt else found

    async def attribute(self, element: Element, name: str) -> str:
        raise NotActionable("only the elements of a web page have attributes", final=True, code=Code.INVALID_INPUT)

    async def pdf(self, paper: str, *, landscape: bool) -> bytes:
        raise RefrainError(Code.INVALID_INPUT, "Only a web page can be printed.", "Use the application's own menu.")

    async def window_list(self) -> list[dict[str, object]]:
        """Lists the windows, the frontmost first. A dialog has no id, as it is in reach whichever window is current."""
        tree = await self._app.read_tree()
        numbers = self._settler.numbers(tree)
        return [
            {
                "id": numbers.get(top.window.id),
                "title": top.node.name,
                "dialog": is_dialog(tree, top),
                "current": top is tree.main,
                "pid": top.window.pid,
            }
            for top in tree.windows
            if top.window
        ]

    def watching(self) -> AbstractAsyncContextManager[DesktopWatcher]:
        """Records what a person does to the application meanwhile. Input from `deliver` is left out."""
        return DesktopWatcher.watching(self._app.desktop)

    async def listing(self) -> dict[str, object]:
        return {"windows": await self.window_list()}

    def unwatched(self) -> AbstractAsyncContextManager[None]:
        """Does nothing, since Refrain's own input is marked and never recorded as a person's."""
        return nullcontext()

    def set_deadline(self, deadline: float) -> None:
        self._app.deadline = deadline
        self._app.check_alive()
        if self.exited and not self._in_step:
            raise RefrainError(Code.NOT_ACTIONABLE, f"{self._app.program.name} has exited.", "Open it again.")

    async def busy(self, *, scripts_only: bool = False) -> bool:
        return not scripts_only and self._settler.busy()

    async def pause(self) -> None:
        await asyncio.sleep(0.03)

    async def await_pickup(self, *, debounces: bool) -> Pickup:
        """Where a toolkit's timers can be seen, the step that edits has waited for them."""
        return Pickup.NOT_DUE

    async def start_observing(self, edit: Edit | None = None) -> None:
        self._in_step, self._before = True, await self._app.recent()
        self._settler.begin(self._before)

    async def settle(self, deadline: float, *, calm: float = 0, linger: float = 1, motion: bool = False) -> Observation:
        """Ignores `linger`, since an application's timers cannot be seen."""
        observation = await self._settler.settle(deadline, calm)
        if data := self._app.desktop.private_data:
            data.check_write(observation.page.heading)
        return observation

    def observation(self) -> Observation:
        return self._settler.observation()

    def claim_requests(self) -> tuple[Request, ...]:
        self._in_step = False
        return ()

    @asynccontextmanager
    async def writes_blocked(self) -> AsyncIterator[None]:
        """Blocks nothing. `gather_openers` offers nothing to try for that reason."""
        yield

    async def filter_requests(self, lets_through: Callable[[Request], bool] | None) -> None:
        """Does nothing, since an application's requests cannot be seen."""

    async def box_of(self, element: Element) -> tuple[float, ...]:
        with suppress(NotActionable):
            async with self._app.time_limit():
                widget = await self._devices.reveal(await self.widget_of(element))
            return self._app.latest.in_frame(widget)
        return ()

    async def close(self) -> None:
        """Ends what Refrain started. An application that was attached to keeps running."""
        await self._stack.aclose()

    async def deliver(self, gesture: Gesture) -> Receipt:
        check_supported(gesture)
        self.ending.note_input(gesture)
        return await self._dispatcher.deliver(gesture)
