"""What the handler of a verb is given."""

from __future__ import annotations

from dataclasses import dataclass

from refrain.surfaces.protocol import Gesture
from refrain.surfaces.web.clipboard import Clipboard
from refrain.surfaces.web.node import Node
from refrain.surfaces.web.tab import Tab
from refrain.surfaces.web.tabs import Tabs
from refrain.surfaces.web.traffic import Traffic


@dataclass(frozen=True)
class Delivery:
    gesture: Gesture
    tabs: Tabs
    traffic: Traffic
    clipboard: Clipboard

    @property
    def tab(self) -> Tab:
        return self.tabs.current

    @property
    def node(self) -> Node:
        """The gesture's element. Raises PageGone if its frame is gone."""
        assert self.gesture.element
        return self.tabs.node(self.gesture.element.handle)
