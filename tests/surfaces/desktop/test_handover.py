"""How a field's text reaches a Swing application that takes its time, with a stand-in for the application."""

import asyncio
from types import SimpleNamespace
from unittest import mock

import pytest

from refrain.surfaces.desktop.atspi.toolkits import toolkit_for
from refrain.surfaces.desktop.input import controls
from refrain.surfaces.desktop.node import AccessibleNode, Rect, State, Window
from refrain.surfaces.desktop.tree import Tree

BOX, SWING = Rect(0, 0, 90, 90), toolkit_for("J2SE-access-bridge", "1.0")


class Dialog:
    """Moves its focus only after so many readings, and notes what is done to it."""

    def __init__(self, *, holder="group", role="button", readings=0, has_table=False, has_plain_bridge=False):
        self.holder, self.readings, self.has_table = holder, readings, has_table
        self.role, self.desktop = role, SimpleNamespace(sees_timers=not has_plain_bridge)
        self.is_asked, self.text, self.events = False, "", []
        self.access, self.screen, self.latest = self, mock.AsyncMock(), self.tree()
        self.screen.press.side_effect = self.press
        self.devices = mock.AsyncMock()
        self.devices.click.side_effect = lambda *_, **__: self.events.append("pointer")

    def tree(self):
        def node(role, *children, states=(), value=""):
            return SWING.corrected(AccessibleNode(role, role, "Find", value, frozenset(states), BOX, children=children))

        self.is_left = self.is_asked and self.readings < 0
        field = node("textbox", states=[State.EDITABLE, *[State.FOCUSED] * (not self.is_left)], value=self.text)
        inside = [field, node(self.holder, node(self.role)), *[node("table")] * self.has_table]
        return Tree([node("dialog", *inside)], [Window(1, 1, "Find", BOX)], bool)

    async def read_tree(self):
        self.readings -= self.is_asked
        self.events.append("read")
        self.latest = self.tree()
        return self.latest

    async def read(self, node):
        return self.tree().by_key[node.key].node

    async def perform(self, node, move):
        self.is_asked |= move == "focus"
        self.events += ["pressed" if self.is_left else "pressed too soon"] if move == "press" else []
        return True

    async def set_value(self, node, value):
        self.text = value

    def press(self, window, key):
        self.text = self.text[:-1] if key == "Backspace" else self.text

    def do(self, verb, key, *values):
        async def sleep(seconds):
            self.events.append("pause")

        with mock.patch.object(controls, "asyncio", SimpleNamespace(sleep=sleep)):
            asyncio.run(getattr(controls.Controls(self, self.devices), verb)(self.latest.by_key[key], *values))
        return self.events


@pytest.mark.parametrize(("holder", "role"), [("group", "button"), ("toolbar", "button"), ("group", "checkbox")])
@pytest.mark.parametrize(("readings", "end"), [(0, "pressed"), (3, "pressed"), (99, "pointer")])
def test_a_button_gets_its_action_only_once_the_field_has_lost_the_focus(holder, role, readings, end):
    events = Dialog(holder=holder, role=role, readings=readings).do("click", role)
    assert [each for each in events if each not in ("read", "pause")] == [end]


@pytest.mark.parametrize(
    ("has_table", "has_plain_bridge", "events"),
    [(True, True, ["pause", "read"]), (False, True, ["read"]), (True, False, ["read"])],
)
def test_a_table_is_not_read_while_a_timer_that_cannot_be_seen_may_filter_it(has_table, has_plain_bridge, events):
    dialog = Dialog(has_table=has_table, has_plain_bridge=has_plain_bridge)
    assert (dialog.do("fill", "textbox", "bank"), dialog.text) == (events, "bank")
