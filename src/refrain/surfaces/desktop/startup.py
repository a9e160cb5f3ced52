"""Waits for an application to start: past its splash screen, and for as long as it computes, up to a limit."""

from __future__ import annotations

import asyncio
import time

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.app import BARE_TIMEOUT, App
from refrain.surfaces.desktop.tree import Widget
from refrain.targeting.element import CONTROLS

_LIMIT = 180.0  # seconds for an application that keeps computing
_GRACE = 15.0  # seconds that it has left after it was last seen to compute
_TREE_TIMEOUT = 0.7  # seconds that an idle application with a window gets to offer a tree
_SPLASH_TIMEOUT = 10.0  # seconds that an idle application gets to replace what looks like a splash screen
_MOST_LOADING = 30.0  # seconds for the work that goes on once the window shows
_CALM_SHARE = 0.05  # of the time that the start took; a pause shorter than this does not end the loading


class Startup:
    def __init__(self, app: App, timeout: float) -> None:
        """`timeout` is the time that an application gets even if it is never seen to compute."""
        self._app, self._timeout, self._began = app, timeout, time.monotonic()
        self._computed_at = float("-inf")

    async def wait(self) -> None:
        self._app.deadline = self._began + self._timeout
        watching = asyncio.create_task(self._extend_while_computing())
        try:
            await self._await_window()
            await self._await_loading()
        finally:
            watching.cancel()

    async def _extend_while_computing(self) -> None:
        app = self._app
        while True:
            if await app.computes():
                self._computed_at = time.monotonic()
                grace = min(_GRACE, self._timeout)
                app.deadline = max(app.deadline, min(self._computed_at + grace, self._began + _LIMIT))

    async def _await_window(self) -> None:
        """Waits for the first window, and for a control in it, since it may be only a splash screen."""
        app, idle_since = self._app, float("inf")
        while time.monotonic() < app.deadline:
            tree, now = await app.read_tree(), time.monotonic()
            idle_since = now if app.program.is_working() or not tree.windows else min(idle_since, now)
            is_a_splash = all(map(_looks_like_a_splash, tree.windows))
            controls = (each for each in tree.widgets if each.node.role in CONTROLS and each.top in tree.windows)
            is_ready = tree.complete and not is_a_splash and any(controls)
            has_a_tree = tree.is_accessible and tree.complete
            patience = (_SPLASH_TIMEOUT if is_a_splash else BARE_TIMEOUT) if has_a_tree else _TREE_TIMEOUT
            if tree.windows and (is_ready or now > idle_since + patience):
                return
            if app.exited:
                hint = "It may have handed over to a copy that was running already: attach to that, or add --virtual."
                raise RefrainError(Code.APP_CRASHED, f"{app.program.name} exited without showing a window.", hint)
            await asyncio.sleep(0.02)
        if not app.latest.windows:
            message = f"{app.program.name} showed no window in {app.deadline - self._began:.3g} s."
            raise RefrainError(
                Code.TIMEOUT, message, "Check that the command opens one. If it is just slow, raise --timeout."
            )

    async def _await_loading(self) -> None:
        """An application often loads its document after it shows its window. A quick starter is not held up."""
        took = time.monotonic() - self._began
        give_up = time.monotonic() + min(took, _MOST_LOADING)
        while time.monotonic() < min(give_up, self._computed_at + took * _CALM_SHARE):
            await asyncio.sleep(0.05)


def _looks_like_a_splash(top: Widget) -> bool:
    """Such a window has no frame, or shows progress. It may have a link, a Cancel button or "Do not show again"."""
    roles = [each.node.role for each in top.walk()]
    controls = [role for role in roles if role in CONTROLS]
    has_little = len(controls) <= 2 and set(controls) <= {"button", "link", "checkbox"}
    return has_little and ("progressbar" in roles or (top.window is not None and top.window.frameless))
