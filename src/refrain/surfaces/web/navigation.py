"""Going to an address, and through a tab's history."""

from __future__ import annotations

from contextlib import suppress

from playwright.async_api import Error

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.protocol import NotActionable
from refrain.surfaces.web.launch import first_line
from refrain.surfaces.web.tab import Asking, Gone, Tab


async def go_to(tab: Tab, url: str) -> None:
    try:
        await tab.race(tab.page.goto(url, wait_until="commit", timeout=0))
    except Asking:
        pass
    except Gone as gone:
        cause = first_line(gone.__cause__) if isinstance(gone.__cause__, Error) else "the tab was closed"
        if "interrupted by another navigation" not in cause:
            raise _unreachable(url, cause.partition(" at ")[0]) from None
    except RefrainError:
        with suppress(Gone, Asking):
            await tab.send("Page.stopLoading")
        raise _unreachable(url, "no answer came in time") from None


async def travel(tab: Tab, verb: str, *, shows_a_post: bool) -> None:
    """Back, forward, or reload."""
    if verb == "reload" and shows_a_post:
        raise NotActionable("this page answers a form, which reloading would send again; use `goto`", final=True)
    history = await tab.send("Page.getNavigationHistory")
    index = history["currentIndex"] + {"back": -1, "forward": 1, "reload": 0}[verb]
    if verb != "reload" and (
        not 0 <= index < len(history["entries"]) or history["entries"][index]["url"] == "about:blank"
    ):
        raise NotActionable(f"there is no page to go {verb} to", final=True)
    go = {"back": tab.page.go_back, "forward": tab.page.go_forward, "reload": tab.page.reload}[verb]
    with suppress(Gone, Asking):  # a failure shows in the step's requests
        await tab.race(go(wait_until="commit", timeout=0))


def _unreachable(url: str, cause: str) -> RefrainError:
    hint = "Check the address, and that the site is up and can be reached from here."
    if "Download is starting" in cause:
        cause, hint = "it is a file, not a page", "Use `download` on a link to it."
    elif "AUTH" in cause:
        hint = "It wants a user and a password: give --http-credentials."
    return RefrainError(Code.NAVIGATION_FAILED, f"{url} did not load: {cause}.", hint, delivered=Delivered.NO)
