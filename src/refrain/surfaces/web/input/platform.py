"""Gives a gesture's keys as the browser's platform needs them. With --cdp that may not be this machine's."""

from __future__ import annotations

from refrain.flow.keys import keys_to_hold, presses_for
from refrain.surfaces.protocol import Gesture
from refrain.surfaces.web.tab import Tab


async def presses_of(gesture: Gesture, tab: Tab) -> tuple[str, ...]:
    in_text = gesture.element is None or "editable" in gesture.element.traits
    mac, other = (presses_for(gesture.values[0], on_mac=each, in_text=in_text) for each in (True, False))
    return mac if mac != other and await _is_mac(tab) else other


async def held_keys_of(gesture: Gesture, tab: Tab) -> tuple[str, ...]:
    mac, other = (keys_to_hold(gesture.held_keys, on_mac=each) for each in (True, False))
    return mac if mac != other and await _is_mac(tab) else other


async def _is_mac(tab: Tab) -> bool:
    return "Macintosh" in (await tab.send("Browser.getVersion", None))["userAgent"]
