"""Prints a tab to a PDF, with secrets hidden."""

from __future__ import annotations

from contextlib import suppress

from playwright.async_api import Error

from refrain.errors import Code, RefrainError
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.launch import first_line
from refrain.surfaces.web.tab import DialogOpened, PageGone
from refrain.vault import Vault

_MARGIN = "1cm"  # the page's own @page rule comes first


async def print_to_pdf(top: Frame, vault: Vault, paper: str, *, landscape: bool) -> bytes:
    tab, page = top.tab, top.tab.page
    try:
        if await tab.race(page.evaluate("document.contentType")) == "application/pdf":
            message = "This tab shows a PDF already, of which printing would keep only a picture."
            raise RefrainError(Code.NOT_ACTIONABLE, message, "Use `download` on the link that leads to it.")
        await tab.race(page.emulate_media(media="print"))  # a secret may show only on paper
        for frame, text in await top.each("allPrinted"):
            await frame.call("maskForPrint", vault.spellings_in(text))
        printing = page.pdf(
            format=paper,
            landscape=landscape,
            margin={"top": _MARGIN, "right": _MARGIN, "bottom": _MARGIN, "left": _MARGIN},
            prefer_css_page_size=True,
            print_background=True,
        )
        return await tab.race(printing)
    except (PageGone, DialogOpened) as failure:
        cause = first_line(failure.__cause__) if isinstance(failure.__cause__, Error) else "it went away"
        hint = "Try again. An older browser prints only without --headed and --cdp."
        raise RefrainError(Code.NOT_ACTIONABLE, f"The page could not be printed: {cause}.", hint) from None
    finally:
        with suppress(PageGone, DialogOpened):
            await top.each("unmaskAfterPrint")
            await tab.race(page.emulate_media(media="null"))
