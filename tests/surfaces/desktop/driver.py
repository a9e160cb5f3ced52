"""Takes steps on a real application through the real Actor, from tests that are not async."""

import asyncio
import json
import os
import re
import subprocess
import time
from dataclasses import replace

from refrain.acting.action import Action, Mode
from refrain.acting.actor import Actor
from refrain.acting.fence.fence import Fence
from refrain.acting.fence.supervisor import BY_FLAG, Supervisor
from refrain.acting.locate.ready import wait_until_quiet
from refrain.acting.runtime import Runtime
from refrain.acting.steps.call import ToolServers
from refrain.errors import RefrainError
from refrain.flow.keys import key_name
from refrain.lexicon import load_lexicon
from refrain.policy import Policy
from refrain.session.selectors import parse_selector
from refrain.session.view import SNAPSHOT_BYTES, View
from refrain.settings import load_settings
from refrain.surfaces.desktop.elements import key_in
from refrain.surfaces.desktop.launch import AppLaunch
from refrain.surfaces.desktop.surface import DesktopSurface
from refrain.surfaces.protocol import Gesture
from refrain.surfaces.scratch import make_scratch, remove_scratch
from refrain.vault import Vault

_CLICKS = {"click": (1,), "dblclick": ("--repeat", 2, "--delay", 60, 1), "context": (3,)}
_UNAIMED = ("menu", "clipboard", "window")


async def caught_up(person):
    """A test's hand is quicker than a person's: on a slow machine it would outrun the watcher's next look."""
    since, tracker = time.monotonic(), person._tracker
    async with asyncio.timeout(20):
        while not person._over and (tracker.pending or person._lock.locked() or tracker.latest.read_at < since):
            tracker.last_input_at = since
            await asyncio.sleep(0.01)


class _Approving(Supervisor):
    def approve(self, held):
        return BY_FLAG


class Driver:
    def __init__(self, command, folder, *, recording=True, **launch):
        self.folder, self.vault, self._runner = folder, Vault(), asyncio.Runner()
        self.view, self._scratch, self._recording = View(self.vault), make_scratch(), recording
        self._launch = AppLaunch(tuple(command), folder, self._scratch, vault=self.vault, **{"virtual": True} | launch)
        self.run = self._runner.run

    def __enter__(self):
        try:
            self.surface = self.run(DesktopSurface.start(self._launch))
        except BaseException:
            self._clean_up()
            raise
        fence = Fence(Policy(), load_lexicon())
        mode, settings = Mode(recording=self._recording, healing=not self._recording), load_settings(self.folder)
        self.actor = Actor(Runtime(mode, fence, settings, self.vault, _Approving(), ToolServers({}), {}), self.surface)
        return self

    def __exit__(self, *_):
        self.run(self.surface.close())
        self._clean_up()

    def _clean_up(self):
        self._runner.close()
        remove_scratch(self._scratch)

    def locator(self, written, row=""):
        return replace(parse_selector(written, lambda ref: self.view.part(ref).handle, {}), row=row)

    def action(self, verb, *words, row="", timeout=10, **options):
        if verb == "get":
            options["what"], *words = words
        if verb == "press":
            words = [*words[:-1], key_name(words[-1])]
        aimed = words and verb not in _UNAIMED and not (verb == "press" and len(words) == 1)
        locator = self.locator(words[0], row) if aimed else None
        return Action(verb, locator, tuple(words[bool(aimed) :]), options, timeout=timeout)

    def perform(self, action):
        result = self.run(self.actor.take(action))
        result.raise_if_failed()
        return result

    def do(self, *words, **options):
        return self.perform(self.action(*words, **options))

    def fails(self, *words, timeout=0.2, **options):
        try:
            self.do(*words, timeout=timeout, **options)
        except RefrainError as error:
            return error
        raise AssertionError(f"{words} did not fail")

    def at(self, verb, *points, values=(), **options):
        deadline = time.monotonic() + 10
        self.surface.set_deadline(deadline)
        self.run(self.surface.start_observing())
        self.run(self.surface.deliver(Gesture(verb, values=values, options=options, at=points)))
        return self.run(self.surface.settle(deadline))

    def element(self, written, row=""):
        return self.run(self.actor.wait_for(self.locator(written, row), "snapshot", 10))

    def snapshot(self, written="", **options):
        element = self.element(written) if written else None
        outline = self.run(self.surface.outline(budget=SNAPSHOT_BYTES, element=element, **options))
        return self.view.snapshot(outline, SNAPSHOT_BYTES)

    def ref(self, words):
        return re.search(re.escape(words) + r"[^\n]*?\[ref=(e\d+)\]", self.snapshot())[1]

    def saved(self):
        """What the GTK form holds, by its own account."""
        self.do("menu", "File > Save")
        return json.loads((self.folder / "saved.json").read_text())

    def xdotool(self, *words):
        """In a thread, so that whatever watches the application runs meanwhile."""
        command, environment = ["xdotool", *map(str, words)], os.environ | self.surface.variables
        done = self.run(asyncio.to_thread(subprocess.run, command, env=environment, capture_output=True, check=True))
        return done.stdout.decode().strip()

    def by_hand(self, verb, what, pause=0.15):
        """As a person would: `what` is a target for "click", "dblclick" and "context", else keys or text."""
        if verb in _CLICKS:
            element = self.element(what)
            self.xdotool("mousemove", *self.surface._app.latest.by_key[key_in(element.handle)].visible_box.centre)
            self.xdotool("sleep", 0.1, "click", *_CLICKS[verb])
        else:
            self.xdotool(verb, "--delay", 30, what)
        self.run(asyncio.sleep(pause))
        self.run(wait_until_quiet(self.surface, 3))
        self.run(caught_up(self.person))

    @property
    def pid(self):
        return self.run(self.surface.window_list())[0]["pid"]
