"""Loads an address, moves through a tab's history, and switches tabs."""

from __future__ import annotations

from collections.abc import Awaitable
from contextlib import suppress

from playwright.async_api import Error, Response

from refrain import tls
from refrain.errors import Code, Delivered, RefrainError
from refrain.lexicon.text import shorten
from refrain.surfaces.protocol import NotActionable
from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.launch import first_line
from refrain.surfaces.web.tab import DialogOpened, PageGone, Tab


async def go_to(delivery: Delivery) -> None:
    tab, url = delivery.tab, delivery.gesture.values[0]
    failure = ""
    try:
        response = await tab.race(tab.page.goto(url, wait_until="commit", timeout=0))
        failure = await _failure_in(tab, response) if response and response.status == 503 else ""
    except DialogOpened:
        pass
    except PageGone as gone:
        cause = first_line(gone.__cause__) if isinstance(gone.__cause__, Error) else "the tab was closed"
        if "interrupted by another navigation" not in cause:
            raise _unreachable(url, cause.partition(" at ")[0]) from None
    except RefrainError:
        with suppress(PageGone, DialogOpened):
            await tab.send("Page.stopLoading")
        raise _unreachable(url, "no answer came in time") from None
    if failure:
        raise _unreachable(url, failure)


async def _failure_in(tab: Tab, response: Response) -> str:
    with suppress(PageGone, RefrainError):
        return tls.failure_in((await tab.race(response.body())).decode(errors="replace"))
    return ""


async def back(delivery: Delivery) -> None:
    await _check_history(delivery.tab, -1, "back")
    await _navigate(delivery.tab, delivery.tab.page.go_back(wait_until="commit", timeout=0))


async def forward(delivery: Delivery) -> None:
    await _check_history(delivery.tab, 1, "forward")
    await _navigate(delivery.tab, delivery.tab.page.go_forward(wait_until="commit", timeout=0))


async def reload(delivery: Delivery) -> None:
    tab = delivery.tab
    if delivery.traffic.posted.get(tab.page):
        raise NotActionable("this page answers a form, which reloading would send again; use `goto`", final=True)
    if tab.dialog:
        raise DialogOpened
    await _navigate(tab, tab.page.reload(wait_until="commit", timeout=0))


async def switch_tab(delivery: Delivery) -> None:
    number = delivery.gesture.values[0]
    if not delivery.tabs.switch(int(number)):
        raise NotActionable(f"there is no tab {number}", code=Code.NOT_FOUND)
    await delivery.tab.race(delivery.tab.page.bring_to_front())


async def _check_history(tab: Tab, offset: int, direction: str) -> None:
    history = await tab.send("Page.getNavigationHistory")
    entries, index = history["entries"], history["currentIndex"] + offset
    if not 0 <= index < len(entries) or entries[index]["url"] == "about:blank":
        raise NotActionable(f"there is no page to go {direction} to", final=True)


async def _navigate(tab: Tab, navigation: Awaitable[object]) -> None:
    with suppress(PageGone, DialogOpened):  # a failure shows in the step's requests
        await tab.race(navigation)


def _unreachable(url: str, cause: str) -> RefrainError:
    hint = "Check the address, and that the site is up and can be reached from here."
    if "Download is starting" in cause:
        cause, hint = "it is a file, not a page", "Use `download` on a link to it."
    elif found := tls.explained(cause):
        cause, hint = f"{found[0]} ({shorten(cause, 200)})", found[1]
    elif "AUTH" in cause:
        hint = "It wants a user and a password: give --http-credentials."
    return RefrainError(Code.NAVIGATION_FAILED, f"{url} did not load: {cause}.", hint, delivered=Delivered.NO)
