"""Asks the page about a select that it draws itself (see js/choices.js)."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from refrain import serde
from refrain.surfaces.choices import Choices, ListUse
from refrain.surfaces.web.query import element_of
from refrain.surfaces.web.tab import DialogOpened, PageGone
from refrain.surfaces.web.tabs import Tabs
from refrain.targeting.element import Element


async def read_choices(tabs: Tabs, element: Element, label: str) -> Choices | None:
    def placed(facts: dict[str, Any] | None) -> Any:
        return facts and serde.dump(element_of(node.frame, facts))

    with suppress(PageGone, DialogOpened):
        node = tabs.node(element.handle)
        if answer := await node.call("choicesOf", label):
            for each in (*answer["options"], *answer.get("chips", ())):
                each["element"] = placed(each.get("element")) or {}
            answer |= {key: placed(answer.get(key)) for key in ("control", "search")}
            return serde.load(Choices, answer)
    return None


async def use_list(tabs: Tabs, element: Element, use: ListUse) -> bool:
    with suppress(PageGone, DialogOpened):
        return bool(await tabs.node(element.handle).call("useList", use))
    return False
