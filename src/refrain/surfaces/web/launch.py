"""Starts a browser, or attaches to one, and closes it again."""

from __future__ import annotations

import asyncio
import os
import re
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, Page, Playwright

from refrain.errors import Code, RefrainError
from refrain.settings import Settings
from refrain.surfaces.scratch import PROFILE_PREFIX, note_outside_profile, remove_scratch
from refrain.surfaces.web import environment, snap
from refrain.surfaces.web.blobs import gather_blobs, restore_blobs
from refrain.surfaces.web.discovery import Executable, find_browser, install_hint
from refrain.surfaces.web.driver import EarlyDriver, close_quietly, start_driver
from refrain.surfaces.web.profiles import Profile
from refrain.surfaces.web.switches import SWITCHES
from refrain.vault import Vault

VIEWPORT = "1280x800"
SAVE_TIMEOUT = 600  # seconds for reading a profile's storage, of which IndexedDB takes long
_STUCK_AFTER = 2  # seconds
_WARM_UP_DELAY = 0.003  # seconds after which the browser is on its way, and needs nothing of us for a while


@dataclass(frozen=True)
class Launch:
    """How to start the browser and its context."""

    settings: Settings
    scratch: Path  # all that the browser writes goes in here
    options: Mapping[str, str] = field(default_factory=dict)  # the attributes of <open>, rendered
    origin: str = ""  # the only one that is told the HTTP credentials
    headed: bool = False
    cdp: str = ""
    vault: Vault = field(default_factory=Vault)  # what pictures must not show
    meanwhile: Callable[[], None] = lambda: None  # work that can be done while the browser starts
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)  # the caller's, which may hold a passphrase
    early_driver: EarlyDriver | None = None

    def check_secrets_unlogged(self) -> None:
        has_password = any(map(self.options.get, ("profile", "http-password", "proxy-password")))
        if self.vault.has_secrets or has_password or self.settings.tls.client_certs:
            environment.refuse_if_logged()


@dataclass(frozen=True)
class RunningContext:
    """A set of cookies and tabs in a running browser."""

    browser: Browser
    context: BrowserContext
    profile: Profile | None
    executable: Executable | None  # None when attached
    uploads: Path | None = None  # where a snap is given copies of the files that it uploads

    async def close(self) -> None:
        await close_quietly(self.context.close)
        self.forget_uploads()

    def within_reach(self, files: Sequence[str]) -> list[str]:
        """Gives the paths by which the browser can read these files."""
        return snap.copies_in(self.uploads, files) if self.uploads else list(files)

    def forget_uploads(self) -> None:
        for copy in self.uploads.glob("*") if self.uploads else ():
            shutil.rmtree(copy, ignore_errors=True)

    async def save_profile(self) -> None:
        """Saves all of it, or raises and leaves the earlier profile as it was."""
        if not self.profile:
            return
        try:
            await asyncio.gather(*map(_close_if_stuck, self.context.pages))
            async with asyncio.timeout(SAVE_TIMEOUT):
                state = await self.context.storage_state(indexed_db=True)
                blobs = await gather_blobs(self.context, state)
            self.profile.save(state, blobs)
        except TimeoutError:
            raise self.profile.not_saved(f"reading its storage took over {SAVE_TIMEOUT} seconds") from None
        except OSError as error:
            raise self.profile.not_saved(error.strerror or str(error)) from None
        except Exception as error:  # a driver that has died raises no error of Playwright's
            cause = (
                first_line(error)
                if isinstance(error, Error) and self.browser.is_connected()
                else "the browser had gone"
            )
            raise self.profile.not_saved(cause) from None


@dataclass(frozen=True)
class RunningBrowser:
    browser: Browser
    profile: Profile | None
    executable: Executable | None
    shared: Path | None = None  # a snap's scratch folder

    async def context(self, launch: Launch) -> RunningContext:
        """Opens a new context. In an attached browser it gives the one that is there."""
        launch.check_secrets_unlogged()
        if self.executable is None:
            return RunningContext(self.browser, self.browser.contexts[0], None, None)
        saved = self.profile.load() if self.profile else {}
        try:
            context = await self.browser.new_context(storage_state=saved.get("state"), **_context_options(launch))
            await restore_blobs(context, saved.get("blobs", {}))
        except Error as error:
            if not self.browser.is_connected():
                raise RefrainError(Code.BROWSER_CRASHED, "The browser has crashed.", "Nothing was restarted.") from None
            if self.profile and re.search("(?i)storage.?state|Page.evaluate", error.message):
                raise self.profile.not_loaded(first_line(error)) from None
            raise refused_settings(error) from None
        uploads = Path(tempfile.mkdtemp(prefix="uploads-", dir=self.shared)) if self.shared else None
        return RunningContext(self.browser, context, self.profile, self.executable, uploads)


@asynccontextmanager
async def started(launch: Launch) -> AsyncIterator[RunningBrowser]:
    async with AsyncExitStack() as stack:
        profile = Profile(launch.options["profile"]) if launch.options.get("profile") else None
        if profile:
            stack.callback(profile.release)
        trust = _trust_variables(launch)
        playwright = await _driver(launch, trust if launch.settings.tls.client_certs else {})
        stack.push_async_callback(close_quietly, playwright.stop)
        asyncio.get_running_loop().call_later(_WARM_UP_DELAY, launch.meanwhile)
        if launch.cdp:
            yield RunningBrowser(await _attach(playwright, launch.cdp), None, None)
            return
        executable = find_browser(launch.settings.browser, playwright.chromium.executable_path, headed=launch.headed)
        shared = None
        if executable.snap:
            _check_snap_trust(launch)
            stack.callback(remove_scratch, shared := snap.make_shared_scratch(executable.snap))
        browser = await _start(playwright, executable, launch, trust, shared)
        stack.push_async_callback(close_quietly, browser.close)
        if not environment.may_change_environment():
            await _note_profile_folder(browser, launch.scratch)
        yield RunningBrowser(browser, profile, executable, shared)


def refused_settings(error: Error) -> RefrainError:
    return RefrainError(
        Code.INVALID_INPUT,
        f"The browser refused its settings: {first_line(error)}",
        "A locale looks like de-DE, a time zone like Europe/Berlin, and a proxy like http://host:3128.",
    )


def first_line(error: Error) -> str:
    return re.sub(r"^\w+\.\w+: ", "", error.message.splitlines()[0] if error.message else "")


async def _close_if_stuck(page: Page) -> None:
    """A page that shows a dialog, or is busy in a script, would keep its storage from being read."""
    try:
        await asyncio.wait_for(page.evaluate("0"), _STUCK_AFTER)
    except (Error, TimeoutError):
        await close_quietly(page.close)


def _trust_variables(launch: Launch) -> dict[str, str]:
    tls = launch.settings.tls
    if launch.cdp or not (tls.ca_file or tls.client_certs):
        return {}
    from refrain.surfaces.web.certificates import trust_variables  # slow to load, and most jobs never need it

    return trust_variables(tls, launch.scratch)


def _check_snap_trust(launch: Launch) -> None:
    """The authorities reach a browser by its HOME, which a snap replaces.

    See https://snapcraft.io/docs/environment-variables.
    """
    if launch.settings.tls.ca_file and not launch.settings.tls.client_certs:
        message = "The browser is a snap, which cannot be given a CA file."
        raise RefrainError(Code.BROWSER_UNAVAILABLE, message, install_hint())


async def _driver(launch: Launch, trust: Mapping[str, str]) -> Playwright:
    if (early := launch.early_driver) and not early.is_taken:
        playwright = await early.take()
        if not trust:
            return playwright
        await close_quietly(playwright.stop)  # it reads whom to trust only as it starts
    return await start_driver(launch.scratch, trust)


async def _note_profile_folder(browser: Browser, scratch: Path) -> None:
    """A driver that kept the program's TMPDIR makes the profile there, and removes it only if it is not killed."""
    import psutil

    with suppress(Error, psutil.Error, OSError):
        session = await browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        await session.detach()
        for pid in (each["id"] for each in processes if each["type"] == "browser"):
            command_line = " ".join(psutil.Process(pid).cmdline())
            if found := re.search(rf"--user-data-dir=(.*?{PROFILE_PREFIX}\w+-\w+)", command_line):
                note_outside_profile(scratch, Path(found[1]))


async def _attach(playwright: Playwright, address: str) -> Browser:
    try:
        return await playwright.chromium.connect_over_cdp(
            f"http://127.0.0.1:{address}" if address.isdecimal() else address, timeout=15_000
        )
    except Error as error:
        raise RefrainError(
            Code.BROWSER_UNAVAILABLE,
            f"Nothing at {address} could be attached to: {first_line(error)}",
            "Start Chrome or the app with --remote-debugging-port=9222 (Chrome also needs --user-data-dir).",
        ) from None


async def _start(
    playwright: Playwright, executable: Executable, launch: Launch, trust: Mapping[str, str], shared: Path | None
) -> Browser:
    if launch.headed and sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        raise RefrainError(Code.BROWSER_UNAVAILABLE, "There is no display to show a browser on.", "Leave out --headed.")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root
    options: dict[str, Any] = {
        "executable_path": executable.path,
        # A snap's own /tmp keeps the paths of its sockets short.
        "env": {**environment.browser_environment(Path("/tmp") if shared else launch.scratch), **trust},
        "artifacts_dir": tempfile.mkdtemp(prefix="downloads-", dir=shared or launch.scratch),
        "args": SWITCHES,
        "headless": not launch.headed,
        "chromium_sandbox": launch.settings.sandbox and not is_root,
        # We close it ourselves, after noting what was under way.
        **dict.fromkeys(("handle_sigint", "handle_sigterm", "handle_sighup"), False),
        "timeout": 60_000,
    }
    try:
        if not shared:
            return await playwright.chromium.launch(**options)
        # Only this call takes the profile's folder. Its own context stays unused.
        first = await playwright.chromium.launch_persistent_context(shared / "profile", **options)
        assert first.browser
        return first.browser
    except Error as error:
        hint = install_hint()
        if re.search(r"(?i)\[err\].*sandbox|sandboxing failed", error.message):
            hint = (
                "This system bars its sandbox. Install the system's own Chrome or Chromium, or set REFRAIN_SANDBOX=0."
            )
        elif library := re.search(r"error while loading shared libraries: ([^:]+)", error.message):
            hint = f"It lacks {library[1]}. Run `sudo {sys.executable} -m playwright install-deps chromium`."
        elif executable.snap:
            hint = f"It is a snap, which starts in few services and containers. {hint}"
        message = f"{executable.path} did not start: {first_line(error)}"
        raise RefrainError(Code.BROWSER_UNAVAILABLE, message, hint) from None


def _context_options(launch: Launch) -> dict[str, Any]:
    given = launch.options
    width, height = map(int, given.get("viewport", VIEWPORT).split("x"))
    options: dict[str, Any] = {
        "viewport": {"width": width, "height": height},
        # Fixed, or a replay from cron would ask for another language than the recording did.
        "locale": given.get("locale") or "en-US",
        "timezone_id": given.get("timezone"),
        "ignore_https_errors": launch.settings.tls.ignore_errors,
    }
    if launch.settings.tls.client_certs:
        from refrain.surfaces.web.certificates import client_certificates

        options["client_certificates"] = client_certificates(launch.settings.tls, launch.origin, launch.variables)
    if server := given.get("proxy"):
        options["proxy"] = {"server": server}
        if "proxy-user" in given:
            options["proxy"] |= {"username": given["proxy-user"], "password": given.get("proxy-password", "")}
    if user := given.get("http-user"):
        password = given.get("http-password", "")
        # Playwright compares this text with a request's origin, which never has the default port
        # (`findMatchingHttpCredentials` in its source).
        origin = launch.origin.removesuffix(":443" if launch.origin.startswith("https:") else ":80")
        options["http_credentials"] = {"username": user, "password": password, "origin": origin}
    return options
