"""Follows which tab and frame each step of a recording is in."""

from __future__ import annotations

import json
from urllib.parse import urlsplit

from refrain.integrations.chrome_import.schema import Json


class Places:
    """A step's `target` is "main", or the address of another tab or of a frame from another site."""

    def __init__(self) -> None:
        self._current, self._others = "main", list[str]()
        self._own_origins: set[str] = set()  # those that the first tab has shown
        self._returned_to = ""

    def enter(self, step: Json) -> int | None:
        """Gives the number of the tab to switch to, 0 for none, or None if that cannot be told.

        A flow follows a new tab by itself.
        """
        place, before = step.get("target") or "main", self._current
        self._current = place
        if place == "main":
            urls = [step.get("url", ""), *(event.get("url", "") for event in step.get("assertedEvents", ()))]
            self._own_origins |= {_origin(url) for url in urls if isinstance(url, str)}
        if place == before:
            return 0
        self._returned_to = ""
        if place == "main":
            return 1
        if place not in self._others:
            self._others.append(place)
            return 0
        if _origin(place) in self._own_origins:  # a frame of the site itself would not be a target
            return None if self._others[1:] else 2
        self._returned_to = _origin(place)
        return 0

    def frame_link(self, step: Json) -> str:
        """The link of a chain that keeps the step in its frame. It is empty for the top of the current tab."""
        if self._returned_to:  # if this is a tab and no frame, the step must not be taken in the current one
            return f"frame={json.dumps(self._returned_to)}"
        if path := step.get("frame"):
            return "frame=" + "/".join(str(max(int(index), 0) + 1) for index in path)
        return "" if self._current == "main" or _origin(self._current) in self._own_origins else "frame=*"


def _origin(url: str) -> str:
    try:
        return "{0.scheme}://{0.hostname}{1}".format(parts := urlsplit(url), f":{parts.port}" if parts.port else "")
    except ValueError:
        return ""
