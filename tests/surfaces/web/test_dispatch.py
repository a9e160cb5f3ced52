"""Every verb of the browser has a handler, and any other is refused before something is sent."""

import asyncio

import pytest

from refrain.errors import Code
from refrain.flow.verbs import BROWSER, VERBS, Trait
from refrain.surfaces.protocol import Gesture, NotActionable
from refrain.surfaces.web.input import dispatch
from refrain.surfaces.web.surface import WebSurface
from refrain.targeting.element import Element

NOT_INPUT = ("close", "call")  # the one ends a surface, and the other goes to an MCP server


def test_the_handlers_are_those_of_the_verbs_that_send_input_to_a_browser():
    verbs = [verb for verb in VERBS.values() if BROWSER in verb.surfaces and not verb.has(Trait.LOOKS)]
    verbs = [verb for verb in verbs if verb.name not in NOT_INPUT]
    assert set(dispatch.ON_ELEMENT) == {verb.name for verb in verbs if verb.target != "none"}
    assert set(dispatch.ON_TAB) == {verb.name for verb in verbs if verb.target != "needed"}
    assert set(dispatch.AT_POINT) == {verb.name for verb in verbs if verb.has(Trait.IN_PIXELS)}


@pytest.mark.parametrize(
    "gesture",
    [
        Gesture("juggle", Element()),
        Gesture("juggle", at=((1, 1),)),
        Gesture("juggle"),
        Gesture("expand", Element()),
        Gesture("check", at=((1, 1),)),
        Gesture("click"),
    ],
)
def test_a_verb_without_a_handler_is_refused(gesture):
    surface = object.__new__(WebSurface)  # it has no browser, so touching one would raise another error
    with pytest.raises(NotActionable, match=gesture.verb) as refusal:
        asyncio.run(surface.deliver(gesture))
    assert refusal.value.final and refusal.value.code is Code.INVALID_INPUT
