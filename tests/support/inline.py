"""Runs the commands inside the test's process, with the same parser, session, replayer and rendering.

Starting a browser takes longer than most tests, so plain sessions and runs share one, each in contexts of its own.
"""

import asyncio
import atexit
import functools
import os
import threading
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

from refrain.cli import main, session_commands
from refrain.replayer import replay
from refrain.session.directory import SessionDir
from refrain.session.hosts import client
from refrain.session.hosts.client import DESKTOP
from refrain.session.hosts.daemon import Invocation
from refrain.session.hosts.host import SessionHost
from refrain.surfaces.scratch import make_scratch, remove_scratch
from refrain.surfaces.web import launch, surface
from tests.support.shell import Ran, Shell

_started = launch.started
_browsers = {}


@functools.cache
def _loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _wait(work):
    return asyncio.run_coroutine_threadsafe(work, _loop()).result(240)


@asynccontextmanager
async def _shared(wanted):
    """Stands in for `launch.started`. A launch that needs a browser of its own still gets one."""
    is_special = wanted.headed or wanted.cdp or wanted.options.get("profile") or wanted.settings.tls.ca_file
    if is_special or asyncio.get_running_loop() is not _loop():
        async with _started(wanted) as own:
            yield own
        return
    program = wanted.settings.browser
    if program not in _browsers or not _browsers[program].browser.is_connected():
        stack, scratch = AsyncExitStack(), make_scratch()
        stack.callback(remove_scratch, scratch)
        atexit.register(lambda: _wait(stack.aclose()))
        _browsers[program] = await stack.enter_async_context(_started(replace(wanted, scratch=scratch)))
    shared, made = _browsers[program], []

    async def context(asked):
        made.append(await shared.context(asked))
        return made[-1]

    try:
        yield SimpleNamespace(**vars(shared), context=context)
    finally:
        for running in made:
            await running.close()


class InlineShell(Shell):
    def __init__(self, folder, *, share_browser=True):
        super().__init__(folder)
        self.live, self.scratch, self._patches = None, make_scratch(), ExitStack()
        if share_browser:
            self._share_browser()

    def _share_browser(self):
        on_our_loop = SimpleNamespace(run=_wait, CancelledError=asyncio.CancelledError)
        for module, name, value in (
            (launch, "started", _shared),
            (surface, "started", _shared),
            (replay, "asyncio", on_our_loop),
        ):
            self._patches.enter_context(mock.patch.object(module, name, value))

    def __exit__(self, *_):
        if self.live:
            self.wait(self.live.end("the test is over"))
        self._patches.close()
        remove_scratch(self.scratch)

    def wait(self, work):
        return _wait(work)

    def execute(self, program, argv):
        if program == "refrain" and {"--hand-over", "--break-at"} & {*argv}:  # it runs in a daemon, so in our session
            argv = [client.REPLAY, *argv]
        elif program == "refrain":
            return Ran(*main.answer(argv, self.folder, os.environ | self.env))
        argv = [DESKTOP, *argv] if program == "desktop" else argv
        if self.live is None or self.live.ended:
            self.live = SessionHost(SessionDir("default"), self.scratch)
        return Ran(*self.wait(session_commands.answer(self.live, Invocation(argv, self.folder, os.environ | self.env))))
