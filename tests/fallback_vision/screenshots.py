"""Screenshots of the canvas application in real Chromium, with the truth about where everything is."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import sync_playwright

from refrain.fallback_vision import Box, Screenshot
from tests.apps import canvas
from tests.support.site import Site


@dataclass(frozen=True)
class Shot:
    screen: Screenshot
    boxes: dict[str, Box]
    labels: dict[str, str]

    def under(self, spot) -> str | None:
        """The id of what a click on the spot would hit."""
        return next((name for name, box in self.boxes.items() if box.holds(*spot.point)), None)


class Camera:
    """Draws the canvas application with the given options, and takes screenshots of it."""

    def __init__(self, browser, site):
        self.browser, self.site, self._pages = browser, site, {}

    def page(self, density=1):
        if density not in self._pages:
            self._pages[density] = self.browser.new_page(device_scale_factor=density)
            self._pages[density].goto(self.site.url + canvas.path())
        return self._pages[density]

    def shot(self, density=1, **options) -> Shot:
        page, scale = self.page(density), options.get("scale", 1)
        page.set_viewport_size({"width": round(canvas.WIDTH * scale), "height": round(canvas.HEIGHT * scale)})
        page.evaluate("query => show(query)", canvas.query(**options))
        return self.again(density)

    def again(self, density=1) -> Shot:
        page = self.page(density)
        targets = page.evaluate("targets()")
        return Shot(
            Screenshot(page.screenshot(), density),
            {name: Box(*each["box"]) for name, each in targets.items()},
            {name: each["label"] for name, each in targets.items()},
        )

    def of_html(self, html, width=700, height=360) -> Shot:
        """The same for a page of ordinary elements. Those with an id are its targets."""
        page = self.browser.new_page(viewport={"width": width, "height": height})
        page.set_content(f'<meta charset=utf-8><body style="font:14px DejaVu Sans;margin:20px">{html}')
        found = {each.get_attribute("id"): each for each in page.query_selector_all("[id]")}
        shot = Shot(
            Screenshot(page.screenshot()),
            {name: Box(**each.bounding_box()) for name, each in found.items()},
            {name: each.text_content() for name, each in found.items()},
        )
        page.close()
        return shot


@contextmanager
def open_camera():
    program = os.environ.get("REFRAIN_BROWSER") or shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with Site() as site, sync_playwright() as playwright:
        site.serve(canvas.PAGES)
        yield Camera(playwright.chromium.launch(executable_path=program), site)
