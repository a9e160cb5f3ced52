"""Uploads and downloads files."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Error, FileChooser

from refrain.errors import Code, Delivered, RefrainError
from refrain.files import replacing
from refrain.flow.template import file_name
from refrain.surfaces import file_kinds
from refrain.surfaces.protocol import NotActionable, Receipt
from refrain.surfaces.web.input import pointer
from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.launch import first_line
from refrain.surfaces.web.tab import DialogOpened, PageGone
from refrain.surfaces.web.tabs import Tabs

_DOWNLOAD_TIMEOUT = 3600  # seconds, once it has begun


async def upload(delivery: Delivery) -> None:
    """Gives files to a file input, or clicks the element and gives them to the chooser that opens."""
    tabs, node, gesture = delivery.tabs, delivery.node, delivery.gesture
    assert gesture.element
    tab, files = node.frame.tab, list(gesture.values)
    if gesture.element.type == "file":
        if not (await node.prepare("script"))["many"] and len(files) > 1:
            raise NotActionable("it takes one file only", final=True)
        with suppress(DialogOpened):
            await node.frame.send_to_node(node.handle, "DOM.setFileInputFiles", {"files": files})
        return
    choosers: list[FileChooser] = []

    def opened(chooser: FileChooser) -> None:
        choosers.append(chooser)

    tab.page.on("filechooser", opened)
    try:
        await tab.race(tab.page.evaluate("0"))  # by its answer, the driver has begun to intercept choosers
        await pointer.click(delivery)
        while not choosers:
            _check_time(tabs, "The click opened no file chooser.", "Aim at the file input, even if it is hidden.")
            await tabs.pause()
        await tab.race(choosers[0].set_files(files))
    except PageGone as gone:
        cause = first_line(gone.__cause__) if isinstance(gone.__cause__, Error) else "the page went away"
        raise _failed(f"The files were not taken: {cause}.", "Try one file at a time.") from None
    finally:
        tab.page.remove_listener("filechooser", opened)


async def download(delivery: Delivery) -> Receipt:
    """Returns when the bytes are on disk. A path that names a folder gets the site's name for the file."""
    tabs, gesture = delivery.tabs, delivery.gesture
    await pointer.click(delivery)
    while not tabs.downloads:
        _check_time(tabs, "The click started no download.", "Use `click` for a link that opens a page.")
        await tabs.pause()
    started, path = tabs.downloads[0], Path(gesture.values[0])
    if path.is_dir() or gesture.values[0].endswith(("/", "\\")):
        path = gesture.free_path(path / file_name(started.suggested_filename))
    try:
        with replacing(path) as scratch:
            await asyncio.wait_for(started.save_as(scratch), _DOWNLOAD_TIMEOUT)
            if objection := file_kinds.objection(scratch, path.suffix, recorded_a_file=gesture.recorded_a_file):
                hint = "No file was written. The sign-in may have expired; or the path has the wrong ending."
                raise _failed(objection, hint)
    except (Error, TimeoutError) as error:
        cause = first_line(error) if isinstance(error, Error) else "it took over an hour"
        raise _failed(f"The download did not finish: {cause}.", "No file was written.") from None
    with suppress(Error):
        await started.delete()
    return Receipt(value=str(path))


def _check_time(tabs: Tabs, message: str, hint: str) -> None:
    if time.monotonic() > tabs.current.deadline or tabs.current.dialog:
        raise _failed(message, hint)


def _failed(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.EXPECTATION_FAILED, message, hint, delivered=Delivered.YES)
