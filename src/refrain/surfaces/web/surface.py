"""The browser as a Surface. `query.py` reads the page, `input/` acts on it, and `settle.py` sees what followed."""

from __future__ import annotations

import gc
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext

from refrain.errors import Code
from refrain.flow.verbs import Trait
from refrain.surfaces.choices import Choices, ListUse
from refrain.surfaces.observation import Dialog, Observation, Request
from refrain.surfaces.protocol import Capabilities, Edit, Gesture, NotActionable, Pickup, Receipt, Selector
from refrain.surfaces.table import Table
from refrain.surfaces.web import environment
from refrain.surfaces.web.capture.watcher import WebCapture
from refrain.surfaces.web.channels import Channels
from refrain.surfaces.web.choices import read_choices, use_list
from refrain.surfaces.web.clipboard import Clipboard
from refrain.surfaces.web.history import RequestHistory
from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.input.dispatch import handler_for
from refrain.surfaces.web.input.page import answer_dialog
from refrain.surfaces.web.launch import Launch, RunningBrowser, started
from refrain.surfaces.web.printing import print_to_pdf
from refrain.surfaces.web.query import WebQuery
from refrain.surfaces.web.settle import PageObserver
from refrain.surfaces.web.tab import DialogOpened, PageGone
from refrain.surfaces.web.tables.scan import read_table
from refrain.surfaces.web.tabs import Tabs
from refrain.targeting.element import Element

_REQUESTS_A_TAB = 2000  # each holds some 30 KB until its tab is closed, and a new tab costs as much as two pages
_PAGES_A_TAB = 64  # each holds 2 MB or more until the renderer frees it, which it may put off for hundreds


class WebSurface(WebQuery):
    capabilities = Capabilities()
    lacks_a_tree = False

    def __init__(self, tabs: Tabs, launch: Launch) -> None:
        super().__init__(tabs, launch.vault)
        self._observer, self._stack, self._origin = PageObserver(tabs), AsyncExitStack(), launch.origin
        self.history = RequestHistory(tabs, self._observer.traffic)
        self._capture: WebCapture | None = None
        self._clipboard = Clipboard()
        self._channels = Channels(tabs, self._observer.traffic, self._clipboard)

    @classmethod
    async def on(cls, tabs: Tabs, stack: AsyncExitStack, launch: Launch) -> WebSurface:
        """Makes a surface of tabs that have been started. It takes over what `stack` has to close."""
        surface = cls(tabs, launch)
        await surface._channels.start()
        surface._stack.push_async_callback(surface._channels.stop)  # last, since a page may send as it closes
        surface._stack.push_async_exit(stack.pop_all())
        return surface

    @classmethod
    async def start(
        cls, launch: Launch, *, reuse_tab: bool = False, within: RunningBrowser | None = None
    ) -> WebSurface:
        """Starts a browser, or opens a context with its own cookies and tabs `within` one that is running."""
        async with AsyncExitStack() as stack:
            browser = within or await stack.enter_async_context(started(launch))
            running = await browser.context(launch)
            if within and not launch.cdp:
                stack.push_async_callback(running.close)
            if running.executable:
                await Channels.bind(running.context)
            tabs = Tabs(running)
            await tabs.start(reuse=reuse_tab)
            stack.push_async_callback(tabs.close_own if launch.cdp else running.save_profile)
            return await cls.on(tabs, stack, launch)

    @property
    def dialog(self) -> Dialog | None:
        return self._observer.dialog

    @property
    def url(self) -> str:
        return self._tabs.current.page.url

    async def listing(self) -> dict[str, object]:
        tabs, current = self._tabs.open(), self._tabs.current
        return {"tabs": [{"id": tab.number, "url": tab.page.url, "current": tab is current} for tab in tabs]}

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[WebCapture]:
        environment.refuse_if_logged()  # the person may type a password
        self._capture = WebCapture(self._tabs, self._observer)
        try:
            await self._capture.start()
            yield self._capture
        finally:
            await self._capture.stop()

    def unwatched(self) -> AbstractAsyncContextManager[None]:
        """Takes no input for a person's meanwhile."""
        return self._capture.muted() if self._capture else nullcontext()

    def set_deadline(self, deadline: float) -> None:
        self._tabs.current.deadline = deadline
        self._tabs.set_deadline(deadline)

    async def busy(self, *, scripts_only: bool = False) -> bool:
        return await self._observer.busy(scripts_only=scripts_only)

    async def table(self, element: Element, limit: int, timeout: float, *, links: bool) -> Table:
        try:
            node = self._tabs.node(element.handle)
            return await read_table(node, limit, timeout, self._observer.traffic.is_being_answered, links=links)
        except PageGone:
            raise NotActionable("its page went away") from None

    async def attribute(self, element: Element, name: str) -> str:
        try:
            found = await self._tabs.node(element.handle).call("attributeOf", name)
        except PageGone:
            found = None
        if found is None:
            raise NotActionable("it went away as it was read")
        if found["text"] is None:
            others = f", only {', '.join(found['names'][:12])}" if found["names"] else ""
            raise NotActionable(f'it has no attribute "{name}"{others}', code=Code.EXPECTATION_FAILED)
        return str(found["text"])

    async def pdf(self, paper: str, *, landscape: bool) -> bytes:
        return await print_to_pdf(self._tabs.top_frame, self._vault, paper, landscape=landscape)

    async def choices(self, element: Element, label: str) -> Choices | None:
        return await read_choices(self._tabs, element, label)

    async def use_list(self, element: Element, use: ListUse) -> bool:
        return await use_list(self._tabs, element, use)

    async def leave_field(self, *, unless_it_suggests: bool = False) -> bool:
        if self.dialog:
            return False
        await self._observer.ensure_begun()
        try:
            return any(left for _, left in await self._tabs.top_frame.each("leaveField", unless_it_suggests))
        except (PageGone, DialogOpened):  # that is what leaving it has set off
            return True

    async def pause(self) -> None:
        await self._tabs.pause()

    async def await_pickup(self, *, debounces: bool) -> Pickup:
        return await self._observer.await_pickup(debounces=debounces)

    async def start_observing(self, edit: Edit | None = None) -> None:
        await self._observer.begin(edit)

    async def settle(self, deadline: float, *, calm: float = 0, linger: float = 1, motion: bool = False) -> Observation:
        return await self._observer.settle(deadline, calm, linger, motion=motion)

    def observation(self) -> Observation:
        return self._observer.observation()

    def claim_requests(self) -> tuple[Request, ...]:
        return self._observer.traffic.claim()

    @asynccontextmanager
    async def writes_blocked(self) -> AsyncIterator[None]:
        def only_fetches(request: Request) -> bool:
            is_a_fetch = request.method in ("GET", "HEAD", "OPTIONS") and not request.document
            return is_a_fetch and (outer is None or outer(request))

        outer = self._channels.filter
        await self._channels.set_filter(only_fetches)
        try:
            yield
        finally:
            await self._channels.set_filter(outer)

    async def filter_requests(self, lets_through: Callable[[Request], bool] | None) -> None:
        await self._channels.set_filter(lets_through)

    def tab_aside(self) -> AbstractAsyncContextManager[bool]:
        return self._tabs.aside()

    async def start_over(self, *, unload: bool = False) -> None:
        """Leaves one tab, no open dialog and nothing copied, as the next row of a batch expects.

        With `unload` its page goes too, so that an address that differs only after its # loads it anew.
        """
        self.history.clear()
        self._clipboard.clear()
        self._tabs.running.forget_uploads()
        if self.dialog:
            dismissal = Gesture("dialog", options={"answer": "dismiss"})
            await answer_dialog(self._delivery(dismissal))
        await self._tabs.keep_one()
        traffic = self._observer.traffic
        is_full = traffic.count > _REQUESTS_A_TAB or traffic.page_count > _PAGES_A_TAB
        if (unload or is_full) and await self._tabs.replace_tab(self._origin):
            traffic.count = traffic.page_count = 0
            gc.collect()  # the old tab's requests refer to each other, and Python would keep dozens of tabs' worth

    async def close(self) -> None:
        await self._stack.aclose()

    def _delivery(self, gesture: Gesture) -> Delivery:
        return Delivery(gesture, self._tabs, self._observer, self._channels, self._clipboard)

    async def _focus(self) -> Element | None:
        return next(iter((await self.look_up(Selector("", focus=True), "press")).elements), None)

    async def deliver(self, gesture: Gesture) -> Receipt:
        handler = handler_for(gesture)
        if gesture.secret or self._vault.has_secrets:
            environment.refuse_if_logged()
        delivery = self._delivery(gesture)
        # A plain field's value may be masked only because some password equals it, and a write must still carry it.
        is_plain = gesture.element is not None and "password" not in gesture.element.traits
        if not gesture.secret or (is_plain and self._vault.mask_outputs([*gesture.values]) == [*gesture.values]):
            picked = gesture.element and gesture.element.role in ("option", "radio")
            typed = gesture.values if gesture.has(Trait.TYPES | Trait.CHOOSES) else ()
            self._observer.traffic.note_values([gesture.element.name] if gesture.element and picked else typed)
        await delivery.tab.release_keys()  # any that a dialog kept down, if a person has answered it
        await self._clipboard.prepare(gesture, delivery.tab.page, self._focus)
        try:
            if gesture.element:
                self._observer.acting_in(delivery.node.frame, gesture.element.page.url)
            else:
                await self._observer.ensure_begun()
            return await handler(delivery) or Receipt()
        except PageGone:
            raise NotActionable("its page went away") from None
        except DialogOpened:
            raise NotActionable("the page has opened a dialog", final=True, code=Code.DIALOG_OPEN) from None
