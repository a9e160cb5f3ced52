"""The browser as a Surface."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress

from playwright.async_api import Error, Route

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.observation import Dialog, Observation, Request
from refrain.surfaces.protocol import ControlState, Gesture, NotActionable, Receipt
from refrain.surfaces.web import environment, keyboard, navigation, pointer, points, transfers
from refrain.surfaces.web.launch import Launch, Started, first_line, started
from refrain.surfaces.web.person import Person
from refrain.surfaces.web.query import Sight
from refrain.surfaces.web.settle import Watch
from refrain.surfaces.web.tab import Asking, Gone
from refrain.surfaces.web.tabs import Tabs

_REQUESTS_A_TAB = 1000  # each holds some 30 KB until its tab is closed


class WebSurface(Sight):
    def __init__(self, tabs: Tabs, stack: AsyncExitStack, launch: Launch) -> None:
        super().__init__(tabs, launch.vault)
        self._watch, self._stack, self._origin = Watch(tabs), stack, launch.origin
        self._person: Person | None = None
        self._lets_through: Callable[[Request], bool] | None = None

    @classmethod
    async def start(cls, launch: Launch, *, reuse_tab: bool = False, within: Started | None = None) -> WebSurface:
        """`within` a browser that is already running, it gets cookies and tabs of its own."""
        async with AsyncExitStack() as stack:
            browser = within or await stack.enter_async_context(started(launch))
            running = await browser.context(launch)
            if within and not launch.cdp:
                stack.push_async_callback(running.close)
            tabs = Tabs(running)
            await tabs.start(reuse=reuse_tab)
            stack.push_async_callback(tabs.close_own if launch.cdp else running.save_profile)
            return cls(tabs, stack.pop_all(), launch)

    @property
    def dialog(self) -> Dialog | None:
        return self._watch.dialog

    @property
    def url(self) -> str:
        return self._tabs.current.page.url

    async def listing(self) -> dict[str, object]:
        tabs, current = self._tabs.open(), self._tabs.current
        return {"tabs": [{"id": tab.number, "url": tab.page.url, "current": tab is current} for tab in tabs]}

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[Person]:
        environment.refuse_if_logged()  # the person may type a password
        self._person = Person(self._tabs, self._watch)
        try:
            await self._person.start()
            yield self._person
        finally:
            await self._person.stop()

    def unwatched(self) -> AbstractAsyncContextManager[None]:
        """Meanwhile all input is our own."""
        return self._person.aside() if self._person else nullcontext()

    def set_deadline(self, deadline: float) -> None:
        self._tabs.current.deadline = deadline
        self._tabs.set_deadline(deadline)

    async def busy(self, *, scripts_only: bool = False) -> bool:
        return await self._watch.busy(scripts_only=scripts_only)

    async def pause(self) -> None:
        await self._tabs.pause()

    async def begin(self) -> None:
        await self._watch.begin()

    async def settle(self, deadline: float, *, calm: float = 0, linger: float = 1) -> Observation:
        return await self._watch.settle(deadline, calm, linger)

    def observation(self) -> Observation:
        return self._watch.observation()

    def claim(self) -> tuple[Request, ...]:
        return self._watch.traffic.claim()

    @asynccontextmanager
    async def writes_blocked(self) -> AsyncIterator[None]:
        async def screen(route: Route) -> None:
            request = route.request
            with suppress(Error):
                if request.method in ("GET", "HEAD", "OPTIONS") and not request.is_navigation_request():
                    await route.fallback()
                else:
                    await route.abort("aborted")

        await self._tabs.listeners.route(screen)
        try:
            yield
        finally:
            await self._tabs.listeners.unroute(screen)
            self.claim()  # they never left, so they are no later step's writes

    async def screen(self, lets_through: Callable[[Request], bool] | None) -> None:
        before, self._lets_through = self._lets_through, lets_through
        if (before is None) != (lets_through is None):
            listeners = self._tabs.listeners
            with suppress(Error):  # a browser that has died lets nothing through, and the step will say so
                await (listeners.route(self._judge) if lets_through else listeners.unroute(self._judge))

    async def _judge(self, route: Route) -> None:
        traffic = self._watch.traffic
        with suppress(Error):
            request = traffic.proposed(route.request)
            if request is None or self._lets_through is None or self._lets_through(request):
                await route.fallback()
            else:
                traffic.forget(route.request)
                await route.abort("aborted")

    async def start_over(self) -> None:
        """Leaves one tab and no open question, as the next row of a batch expects."""
        if self.dialog:
            await self._answer(Gesture("dialog", options={"answer": "dismiss"}))
        await self._tabs.keep_one()
        traffic = self._watch.traffic
        if traffic.count > _REQUESTS_A_TAB and await self._tabs.renew(self._origin):
            traffic.count = 0

    async def close(self) -> None:
        await self._stack.aclose()

    async def deliver(self, gesture: Gesture) -> Receipt:
        if gesture.secret or self._vault.secrets:
            environment.refuse_if_logged()
        try:
            node = self.node(gesture.element.handle) if gesture.element else None
            if node is None:
                await self._watch.have_begun()
            elif gesture.element:
                self._watch.acting_in(node.frame, gesture.element.page.url)
            receipt = await (self._deliver_to(node, gesture) if node else self._deliver_to_tab(gesture))
        except Gone:  # past the point of delivery, each gesture deals with these itself
            raise NotActionable("its page went away") from None
        except Asking:
            raise NotActionable("the page has opened a dialog", final=True, code=Code.DIALOG_OPEN) from None
        return receipt or Receipt()

    async def _deliver_to(self, node: pointer.Node, gesture: Gesture) -> Receipt | None:
        match gesture.verb:
            case "click" | "dblclick":
                await pointer.click(node, gesture, times=2 if gesture.verb == "dblclick" else 1)
            case "check" | "uncheck":
                return await _set_checked(node, gesture)
            case "hover":
                await pointer.hover(node)
            case "drag":
                onto = self.node(gesture.partner.handle) if gesture.partner else None
                await pointer.drag(node, onto, gesture.options.get("by", ""))
            case "fill" | "type":
                return await keyboard.enter_text(node, gesture)
            case "press":
                await keyboard.press(node.frame.tab, node, gesture)
            case "select":
                await node.prepare("script")
                with suppress(Gone, Asking):
                    chosen = pointer.unobstructed(await node.call("choose", gesture.values))["chosen"]
                    return Receipt(ControlState(chosen=tuple(chosen)))
            case "scroll":
                await node.call("scrollAs", *_scrolling(gesture))
            case "upload":
                await transfers.upload(self._tabs, node, gesture)
            case "download":
                return await transfers.download(self._tabs, node, gesture)
        return None

    async def _deliver_to_tab(self, gesture: Gesture) -> Receipt | None:
        tab = self._tabs.current
        match gesture.verb:
            case _ if gesture.at:
                await points.deliver_at(tab, gesture)
            case "open" | "goto":
                await navigation.go_to(tab, gesture.values[0])
            case "back" | "forward" | "reload":
                await navigation.travel(tab, gesture.verb, shows_a_post=self._watch.traffic.posted.get(tab.page, False))
            case "press":
                await keyboard.press(tab, None, gesture)
            case "scroll":
                await self._tabs.main.enter_and_call("scrollAs", (None, *_scrolling(gesture)))
            case "tab":
                if not self._tabs.switch(int(gesture.values[0])):
                    raise NotActionable(f"there is no tab {gesture.values[0]}", code=Code.NOT_FOUND)
                await self._tabs.current.race(self._tabs.current.page.bring_to_front())
            case "dialog":
                await self._answer(gesture)
            case "eval":
                return await self._evaluate(gesture.values[0])
        return None

    async def _answer(self, gesture: Gesture) -> None:
        tab = self._tabs.current
        if not (dialog := tab.dialog):
            raise NotActionable("no dialog is open", code=Code.NOT_FOUND)
        tab.answered()
        with suppress(Gone, Asking):
            if gesture.options["answer"] == "accept":
                await tab.race(dialog.accept(gesture.values[0] if gesture.values else dialog.default_value))
            else:
                await tab.race(dialog.dismiss())
            for frame in self._tabs.main.family():  # the input that opened it left its guard armed
                await frame.call("disarm")

    async def _evaluate(self, source: str) -> Receipt:
        tab = self._tabs.current
        try:
            return Receipt(value=await tab.race(tab.page.evaluate(source)))
        except Asking:
            return Receipt()
        except Gone as gone:
            if not isinstance(gone.__cause__, Error) or "context was destroyed" in gone.__cause__.message:
                return Receipt()
            message = f"The script failed: {first_line(gone.__cause__)}"
            raise RefrainError(Code.EXPECTATION_FAILED, message, "Mend the script.", delivered=Delivered.YES) from None


def _scrolling(gesture: Gesture) -> tuple[str, int]:
    return gesture.options.get("direction", ""), int(gesture.options.get("pixels", 0))


async def _set_checked(node: pointer.Node, gesture: Gesture) -> Receipt:
    assert gesture.element
    state = await node.call("stateOf")
    if not state:
        raise Gone
    if state["checked"] is None:
        raise NotActionable("it is not something that can be checked; use `click`", final=True)
    if state["checked"] == (gesture.verb == "check"):
        return Receipt(needless=True)
    if gesture.verb == "uncheck" and gesture.element.role == "radio":
        raise NotActionable("a radio button is cleared by checking another", final=True)
    await pointer.click(node, gesture)
    return Receipt()
