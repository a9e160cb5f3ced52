"""The third stage of a step: sends its input, and keeps track of whether any has gone out."""

from __future__ import annotations

from refrain import log
from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt, Surface


class Sender:
    """Sends a step's own inputs. What it says of them is right at any moment, even if the step is cancelled.

    Closing a banner and unfolding a menu are part of locating, and do not go through here.
    """

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self._sent: list[Delivered] = []  # for each input that went out, or may have

    @property
    def inputs(self) -> int:
        return len(self._sent)

    @property
    def delivered(self) -> Delivered:
        return self._sent[-1] if self._sent else Delivered.NO

    async def send(self, gesture: Gesture) -> Receipt:
        """Raises NotActionable only if this gesture was not sent."""
        self._sent.append(Delivered.UNKNOWN)
        try:
            receipt = await self._surface.deliver(gesture)
        except NotActionable:
            self._settle_last(Delivered.NO)
            raise
        except RefrainError as error:
            if error.code not in (Code.TIMEOUT, Code.BROWSER_CRASHED):  # after those two, the surface cannot know
                self._settle_last(error.delivered)
            raise
        self._settle_last(Delivered.NO if receipt.needless else Delivered.YES)
        log.trace("deliver", "{}: {}", gesture.verb, "not needed" if receipt.needless else "sent")
        return receipt

    def _settle_last(self, delivered: Delivered) -> None:
        self._sent[-1:] = [] if delivered is Delivered.NO else [delivered]
