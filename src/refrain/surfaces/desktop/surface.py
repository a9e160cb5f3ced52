"""A desktop application as a Surface."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress

from refrain.errors import Code, Delivered, RefrainError
from refrain.lexicon.text import fold
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import Desktop, Viewer
from refrain.surfaces.desktop.choosing import Chooser
from refrain.surfaces.desktop.controls import Controls, check_typable, field_in
from refrain.surfaces.desktop.elements import heading_of, is_dialog
from refrain.surfaces.desktop.input import Hands
from refrain.surfaces.desktop.launch import Launch, running
from refrain.surfaces.desktop.node import Point
from refrain.surfaces.desktop.person import Person
from refrain.surfaces.desktop.query import Sight
from refrain.surfaces.desktop.settle import Settling
from refrain.surfaces.desktop.tree import Place
from refrain.surfaces.observation import Dialog, Observation, Request
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt
from refrain.targeting.element import Element
from refrain.vault import Vault

_PER_KEY = 0.02  # seconds more for each character that is typed


class DesktopSurface(Sight):
    def __init__(self, desktop: Desktop, vault: Vault, stack: AsyncExitStack) -> None:
        app = App(desktop)
        super().__init__(app, vault)
        self._stack, self._settling, self._hands = stack, Settling(app), Hands(app)
        self._controls, self._chooser = Controls(app, self._hands), Chooser(app, self._hands)
        self._in_step = False

    @classmethod
    async def start(cls, launch: Launch) -> DesktopSurface:
        """Returns once the application shows a window and is at rest."""
        async with AsyncExitStack() as stack:
            surface = cls(await stack.enter_async_context(running(launch)), launch.vault, AsyncExitStack())
            await surface._app.await_window(launch.timeout)
            surface._settling.delivered()
            await surface.settle(surface._app.deadline)
            surface._settling.begin(surface._app.latest)
            surface._stack = stack.pop_all()
            return surface

    @property
    def dialog(self) -> Dialog | None:
        """Never one: an application's dialog is a window, with controls like any other."""
        return None

    @property
    def url(self) -> str:
        return self._app.url

    @property
    def exited(self) -> bool:
        return self._app.exited

    @property
    def viewer(self) -> Viewer | None:
        return self._app.desktop.viewer

    @property
    def variables(self) -> dict[str, str]:
        """The environment that leads another program to a virtual desktop."""
        return dict(self._app.desktop.variables)

    async def window_list(self) -> list[dict[str, object]]:
        """The frontmost first. A dialog has no id, as it is in reach whichever window is current."""
        survey = await self._app.survey()
        numbers = self._settling.numbers(survey)
        return [
            {
                "id": numbers.get(top.window.id),
                "title": top.node.name,
                "dialog": is_dialog(survey, top),
                "current": top is survey.main,
                "pid": top.window.pid,
            }
            for top in survey.windows
            if top.window
        ]

    def watching(self) -> AbstractAsyncContextManager[Person]:
        """Meanwhile, what a person does to the application is seen. What `deliver` does is not."""
        return Person.watching(self._app.desktop)

    async def listing(self) -> dict[str, object]:
        return {"windows": await self.window_list()}

    def unwatched(self) -> AbstractAsyncContextManager[None]:
        """Our own input is marked as such, so there is nothing to leave out."""
        return nullcontext()

    async def await_exit(self, deadline: float) -> bool:
        """Whether it has exited cleanly by then. Raises if it crashes."""
        while not self._app.program.ending() and time.monotonic() < deadline:
            await self.pause()
        self._app.check_alive()
        return self.exited

    def set_deadline(self, deadline: float) -> None:
        self._app.deadline = deadline
        self._app.check_alive()
        if self.exited and not self._in_step:
            raise RefrainError(Code.NOT_ACTIONABLE, f"{self._app.program.name} has exited.", "Open it again.")

    async def busy(self, *, scripts_only: bool = False) -> bool:
        return not scripts_only and self._settling.busy()

    async def pause(self) -> None:
        await asyncio.sleep(0.03)

    async def begin(self) -> None:
        self._in_step, self._before = True, await self._app.recent()
        self._settling.begin(self._before)

    async def settle(self, deadline: float, *, calm: float = 0, linger: float = 1) -> Observation:
        """An application's timers cannot be seen, so there is none to `linger` for."""
        return await self._settling.settle(deadline, calm)

    def observation(self) -> Observation:
        return self._settling.observation()

    def claim(self) -> tuple[Request, ...]:
        self._in_step = False
        return ()

    @asynccontextmanager
    async def writes_blocked(self) -> AsyncIterator[None]:
        """Blocks nothing. `gather_openers` offers nothing to try for that reason."""
        yield

    async def screen(self, lets_through: Callable[[Request], bool] | None) -> None:
        """An application's requests cannot be seen, so there are none to ask about."""

    async def box_of(self, element: Element) -> tuple[float, ...]:
        with suppress(NotActionable):
            async with self._app.bounded():
                place = await self._hands.reveal(await self._place(element))
            return self._app.latest.in_frame(place)
        return ()

    async def close(self) -> None:
        """Ends what was started. An application that was attached to stays."""
        await self._stack.aclose()

    async def deliver(self, gesture: Gesture) -> Receipt:
        hands = self._hands
        hands.sent, hands.last_check = False, gesture.last_check
        try:
            async with self._app.bounded(0.5 + _PER_KEY * len("".join(gesture.values)) * (gesture.verb == "type")):
                if gesture.element:
                    receipt = await self._deliver_to(await self._usable(gesture.element, gesture.verb), gesture)
                else:
                    await self._app.survey()
                    receipt = await (self._deliver_at(gesture) if gesture.at else self._deliver_to_window(gesture))
        except NotActionable as blocked:
            if not hands.sent:
                raise
            message = f"The step was cut short: {blocked.reason}."
            hint = "Look at the application before you try it again."
            raise RefrainError(blocked.code, message, hint, delivered=Delivered.UNKNOWN) from None
        except RefrainError as error:
            if error.code is Code.TIMEOUT and not hands.sent:
                raise NotActionable("the application does not answer", final=True, code=Code.TIMEOUT) from None
            if hands.sent and error.delivered is Delivered.NO:
                error.delivered = Delivered.UNKNOWN
            raise
        finally:
            if hands.sent:
                self._settling.delivered()
                self._app.access.rewind()
        return receipt or Receipt()

    async def _usable(self, element: Element, verb: str) -> Place:
        """An accessibility action would reach what a person cannot, so that is checked here."""
        place = await self._place(element)
        if self._app.latest.is_behind(place) and (modal := self._app.latest.modal):
            raise NotActionable(f'the dialog "{heading_of(modal)}" is in front of it', covered=True)
        if "disabled" in place.node.states and verb not in ("hover", "scroll"):
            raise NotActionable("it is disabled")
        return place

    async def _deliver_to(self, place: Place, gesture: Gesture) -> Receipt | None:
        hands, controls = self._hands, self._controls
        match gesture.verb:
            case "click":
                await controls.click(place)
            case "dblclick":
                await hands.click(await hands.point_on(place), 2)
            case "hover":
                await hands.hover(await hands.point_on(place))
            case "check" | "uncheck":
                return await controls.set_checked(place, gesture.verb == "check")
            case "expand":
                return await controls.expand(place)
            case "select":
                return await self._chooser.select(place, gesture.values)
            case "fill" | "type":
                await self._enter_text(place, gesture)
            case "press":
                await controls.press(place, gesture.values[0])
            case "scroll" if gesture.options.get("direction"):
                await hands.scroll(place, None, *_scrolling(gesture))
            case "scroll":
                await hands.reveal(place)
            case "drag":
                onto = await self._usable(gesture.partner, "hover") if gesture.partner else None
                start = await hands.point_on(place)
                if onto and not (onto := await hands.again(onto)).seen:
                    raise NotActionable("it and where it is to go do not show at the same time", final=True)
                await hands.drag(start, onto.seen.centre if onto else _moved(start, gesture.options.get("by", "")))
            case _:
                raise _unknown(gesture)
        return None

    async def _enter_text(self, place: Place, gesture: Gesture) -> None:
        text, clear = gesture.values[0], gesture.verb == "fill" or gesture.options.get("clear") == "true"
        if "password" in (field := field_in(place).node).states:
            self._passwords[field.key] = text
        await (
            self._controls.fill(place, text)
            if gesture.verb == "fill"
            else self._controls.type(place, text, clear=clear)
        )

    async def _deliver_at(self, gesture: Gesture) -> Receipt | None:
        hands = self._hands
        point = await hands.point_at(gesture.at[0])
        match gesture.verb:
            case "click" | "dblclick":
                await hands.click(point, 2 if gesture.verb == "dblclick" else 1)
            case "hover":
                await hands.hover(point)
            case "scroll":
                await hands.scroll(None, point, *_scrolling(gesture))
            case "drag":
                by = gesture.options.get("by", "")
                await hands.drag(point, await hands.point_at(gesture.at[1]) if gesture.at[1:] else _moved(point, by))
            case "fill" | "type" | "press":
                if gesture.verb != "press":
                    check_typable(gesture.values[0], lines=False)
                window = await hands.keyboard_to(None)
                await hands.click(point)
                await self._app.screen.drain(window)
                return await self._deliver_to_window(gesture)
            case _:
                raise _unknown(gesture)
        return None

    async def _deliver_to_window(self, gesture: Gesture) -> Receipt | None:
        hands, screen = self._hands, self._app.screen
        match gesture.verb:
            case "open":
                pass  # `start` has done it; as a step, it is where the first window's expectations are checked
            case "press":
                await self._controls.press(None, gesture.values[0])
            case "type" | "fill" if gesture.at or gesture.verb == "type":
                check_typable(gesture.values[0], lines=False)
                window = await hands.keyboard_to(None)
                await hands.commit()
                if gesture.verb == "fill" or gesture.options.get("clear") == "true":
                    await screen.select_all(window)
                    await screen.press(window, "Backspace")
                await screen.type(window, gesture.values[0])
            case "menu":
                await self._chooser.menu(gesture.values[0])
            case "scroll":
                await hands.scroll(None, None, *_scrolling(gesture))
            case "clipboard" if gesture.values:
                await hands.commit()
                await screen.set_clipboard(gesture.values[0])
            case "clipboard":
                return Receipt(value=await screen.clipboard())
            case "window" | "tab":
                await hands.keyboard_to(self._window_called(gesture.values[0]))
                hands.sent = True
            case _:
                raise _unknown(gesture)
        return None

    def _window_called(self, wanted: str) -> Place:
        """By its id, its title, or a part of that."""
        survey = self._app.latest
        numbers, tops = self._settling.numbers(survey), survey.windows
        found = (
            [top for top in tops if top.window and str(numbers.get(top.window.id)) == wanted]
            or [top for top in tops if fold(wanted) in (fold(top.node.name), fold(heading_of(top)))]
            or [top for top in tops if not wanted.isdecimal() and fold(wanted) in fold(top.node.name)]
        )
        if len(found) > 1:
            raise NotActionable(f'{len(found)} windows fit "{wanted}"', final=True, code=Code.AMBIGUOUS_TARGET)
        if not found:
            raise NotActionable(f'there is no window "{wanted}"', code=Code.NOT_FOUND)
        if survey.is_behind(found[0]):
            raise NotActionable("a dialog is in front of it", covered=True)
        return found[0]


def _scrolling(gesture: Gesture) -> tuple[str, int]:
    return gesture.options.get("direction") or "down", int(gesture.options.get("pixels") or 0)


def _moved(start: Point, by: str) -> Point:
    if not (offset := re.fullmatch(r"\s*([-+]?\d+)\s*,\s*([-+]?\d+)\s*", by)):
        raise NotActionable(
            "say where to: a second target, or a distance like 40,-10", final=True, code=Code.INVALID_INPUT
        )
    return start[0] + int(offset[1]), start[1] + int(offset[2])


def _unknown(gesture: Gesture) -> NotActionable:
    how = "with a target" if gesture.element else "at a point" if gesture.at else "without a target"
    return NotActionable(f"a desktop application has no `{gesture.verb}` {how}", final=True, code=Code.INVALID_INPUT)
