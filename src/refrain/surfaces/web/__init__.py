"""The browser as a surface, through Playwright's public API. Start reading at `surface.py`."""

from refrain.surfaces.web.environment import mute_playwright

mute_playwright()  # here, because Playwright reads its debug variables as it is imported
