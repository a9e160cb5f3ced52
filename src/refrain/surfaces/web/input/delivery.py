"""What the handler of a verb is given."""

from __future__ import annotations

import time
from dataclasses import dataclass

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.protocol import Gesture
from refrain.surfaces.web.channels import Channels
from refrain.surfaces.web.clipboard import Clipboard
from refrain.surfaces.web.node import Node
from refrain.surfaces.web.settle import PageObserver
from refrain.surfaces.web.tab import Tab
from refrain.surfaces.web.tabs import Tabs
from refrain.surfaces.web.traffic import Traffic


@dataclass(frozen=True)
class Delivery:
    gesture: Gesture
    tabs: Tabs
    observer: PageObserver
    channels: Channels
    clipboard: Clipboard

    @property
    def traffic(self) -> Traffic:
        return self.observer.traffic

    @property
    def tab(self) -> Tab:
        return self.tabs.current

    @property
    def node(self) -> Node:
        """The gesture's element. Raises PageGone if its frame is gone."""
        assert self.gesture.element
        return self.tabs.node(self.gesture.element.handle)

    async def settle(self) -> None:
        """Waits for what the input has set off so far."""
        await self.observer.settle(self.tab.deadline, 0, 1)

    def check_time(self, message: str, hint: str) -> None:
        """For a handler that awaits what its input should bring. Raises once that can no longer come."""
        if time.monotonic() > self.tab.deadline or self.tab.dialog:
            raise failed(message, hint)


def failed(message: str, hint: str) -> RefrainError:
    """The error for an input that was sent, and did not bring what it should."""
    return RefrainError(Code.EXPECTATION_FAILED, message, hint, delivered=Delivered.YES)
