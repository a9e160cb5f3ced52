"""An element in its frame, and the guard that lets input reach that element and no other (see js/guard.js)."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.protocol import Gesture, NotActionable
from refrain.surfaces.web.frames import Call, Frame
from refrain.surfaces.web.tab import DialogOpened, PageGone

Point = dict[str, float]


@dataclass(frozen=True)
class Node:
    frame: Frame
    handle: str

    async def call(self, name: str, *args: Any) -> Any:
        return await self.frame.call(name, self.handle, *args)

    async def prepare(self, by: Literal["pointer", "hover", "keys", "text", "script"]) -> dict[str, Any]:
        """Checks that the element can take this kind of input, and arms the guard. Raises NotActionable if not."""
        self.frame.last_reading = None
        try:
            return unless_blocked(await self.call("prepare", by))
        except PageGone:
            raise NotActionable("its page went away") from None

    async def point(self, by: Literal["pointer", "hover"]) -> Point:
        """Prepares the element, and gives a point of the window at which it can be hit."""
        point: Point = (await self.prepare(by))["point"]
        try:
            for frame in self.frame.ancestry():
                if frame.parent:
                    answer = await frame.parent.call("pointInParent", frame.owner, point, by == "pointer")
                    point = unless_blocked(answer)["point"]
            if self.frame.is_remote:  # the browser routes input by what each process last drew
                await asyncio.gather(*(frame.call("twoFrames") for frame in self.frame.ancestry()))
        except (PageGone, NotActionable) as error:
            await self.disarm()
            raise (error if isinstance(error, NotActionable) else NotActionable("its page went away")) from None
        return point

    async def disarm(self, ahead: Sequence[Call] = ()) -> list[str]:
        """Ends the guards and gives what each saw, from the element's frame upward. A page that has left gives none."""
        if self.frame.tab.leaving:
            return []
        with suppress(PageGone, DialogOpened):
            if self.frame.is_only_frame:
                return [await self.frame.call("disarm", ahead=ahead)]
            return list(await asyncio.gather(*(frame.call("disarm") for frame in self.frame.ancestry())))
        return []

    async def run_last_check(self, gesture: Gesture) -> None:
        if gesture.last_check:
            if gesture.may_write:
                await self.frame.call("awaitReaction", True)
            await gesture.last_check()

    async def confirm(self, *, reads_back: bool = False) -> bool:
        """Ends the guards, and says whether they hold a submit back. Raises NotActionable if the input missed."""
        frame = self.frame
        read_back: list[Call] = [("stateOf", (self.handle,))] if reads_back else []
        after = read_back or ([frame.last_reading] if frame.last_reading else [])
        prefetches, frame.prefetches, frame.last_reading = frame.prefetches, [], None
        seen = await self.disarm([*read_back, ("pageStatus", (True,)), *after, *prefetches])
        if "pressed" in seen:
            message = "It moved or changed between the press and the release, so the click was stopped."
            hint = "The page may have acted on the press, which is therefore not repeated. Look at the page."
            raise RefrainError(Code.NOT_ACTIONABLE, message, hint, delivered=Delivered.YES)
        if "blocked" in seen or (seen[:1] == ["waiting"] and self.frame.is_remote):
            raise NotActionable("it moved or changed just as it was to be used, so the input was stopped")
        return "held" in seen


def unless_blocked(answer: dict[str, Any]) -> dict[str, Any]:
    """Gives a script's answer back, or raises NotActionable if it names an obstacle."""
    if "obstacle" in answer:
        code = Code(answer.get("code", Code.NOT_ACTIONABLE))
        raise NotActionable(answer["obstacle"], final="final" in answer, covered="covered" in answer, code=code)
    return answer
