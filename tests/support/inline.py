"""The commands without their processes: the same parser, session, replayer and rendering."""

import asyncio
import os
import threading

from refrain.cli import browser, main
from refrain.session.client import DESKTOP
from refrain.session.daemon import Request
from refrain.session.live import Live
from refrain.session.place import Place
from refrain.surfaces.scratch import make_scratch, remove_scratch
from tests.support.shell import Ran, Shell


class InlineShell(Shell):
    def __init__(self, folder):
        super().__init__(folder)
        self.live, self.scratch = None, make_scratch()
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def __exit__(self, *_):
        if self.live:
            self.wait(self.live.end("the test is over"))
        self.loop.call_soon_threadsafe(self.loop.stop)
        remove_scratch(self.scratch)

    def wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result(120)

    def execute(self, program, argv):
        if program == "refrain":
            return Ran(*main.answer(argv, self.folder, os.environ | self.env))
        argv = [DESKTOP, *argv] if program == "desktop" else argv
        if self.live is None or self.live.ended:
            self.live = Live(Place("default"), self.scratch)
        return Ran(*self.wait(browser.answer(self.live, Request(argv, self.folder, os.environ | self.env))))
