"""The third stage of a step: sends its input, and keeps track of whether any has gone out."""

from __future__ import annotations

from refrain import log
from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt, Surface


class Sender:
    """All input of one step goes through here, so `delivered` is right at any moment, even if the step is cancelled."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self.delivered = Delivered.NO

    async def send(self, gesture: Gesture) -> Receipt:
        """Raises NotActionable only if this gesture was not sent."""
        before, self.delivered = self.delivered, Delivered.UNKNOWN
        try:
            receipt = await self._surface.deliver(gesture)
        except NotActionable:
            self.delivered = before
            raise
        except RefrainError as error:
            if error.code not in (Code.TIMEOUT, Code.BROWSER_CRASHED):  # after those two, the surface cannot know
                self.delivered = before if error.delivered is Delivered.NO else error.delivered
            raise
        self.delivered = before if receipt.needless else Delivered.YES
        log.trace("deliver", "{}: {}", gesture.verb, "not needed" if receipt.needless else "sent")
        return receipt
