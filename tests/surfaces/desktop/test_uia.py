"""What is UI Automation's alone, over a fake of its COM layer."""

import asyncio
import threading

import pytest

from refrain.surfaces.desktop.tree import Tree
from refrain.surfaces.desktop.uia.access import UiaAccess
from tests.surfaces.desktop.fake_com import BUTTON, DOCUMENT, Control, FakeAutomation


def node_of(control):
    com = FakeAutomation()
    com.root.children = [control]
    access = UiaAccess(com, com.windows)
    return access, asyncio.run(access.roots())[0].children[0]


def test_a_document_is_read_through_the_text_pattern_with_plain_line_breaks():
    _, node = node_of(Control(DOCUMENT, "Text editor", text="one\r\ntwo\rthree"))
    assert (node.role, node.value, node.states) == ("textbox", "one\ntwo\nthree", {"editable", "multiline"})


def test_a_classic_button_is_left_to_the_pointer():
    pressed = threading.Event()
    access, node = node_of(Control(BUTTON, "OK", invoked=pressed.set, NativeWindowHandle=9))
    assert not asyncio.run(access.perform(node, "press")) and not pressed.is_set()


def test_a_call_that_hangs_can_be_given_up_and_holds_up_no_other():
    released = threading.Event()
    access, node = node_of(Control(BUTTON, "Wait", invoked=lambda: released.wait(20)))
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(access.perform(node, "press"), 0.1))
    assert asyncio.run(asyncio.wait_for(access.read(node), 5)).name == "Wait"
    released.set()


def test_the_neutral_layer_sees_no_title_bar_and_keeps_negative_coordinates():
    com = FakeAutomation()
    tree = Tree(asyncio.run(UiaAccess(com, com.windows).roots()), asyncio.run(com.windows()), lambda pid: pid == 77)
    buttons = [each.node for each in tree.widgets if each.node.role == "button"]
    assert [(each.name, each.box.x) for each in buttons] == [(name, -900) for name in ("More", "Save", "Ask", "Locked")]
