"""What is UI Automation's alone, over a fake of its COM layer."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from refrain.errors import Delivered, RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import Desktop
from refrain.surfaces.desktop.query import DesktopQuery
from refrain.surfaces.desktop.tree import Tree
from refrain.surfaces.desktop.uia.access import UiaAccess
from refrain.surfaces.desktop.uia.automation import error_for
from refrain.surfaces.protocol import NotActionable, Selector
from refrain.vault import Vault
from tests.surfaces.desktop.fake_com import (
    BUTTON,
    CUSTOM,
    DOCUMENT,
    GRID,
    Control,
    FakeAutomation,
    winforms_grid,
    wpf_grid,
)


def node_of(control):
    com = FakeAutomation()
    com.root.children = [control]
    access = UiaAccess(com, com.windows)
    return access, asyncio.run(access.roots())[0].children[0]


def query_of(com):
    program = SimpleNamespace(
        name="orders", owns=lambda pid: True, exit_info=lambda: None, note_window=lambda pid: None
    )
    return DesktopQuery(App(Desktop(UiaAccess(com, com.windows), com, program)), Vault())


def table_of(grid=None):
    async def read():
        element = (await query.look_up(Selector("", role="table"), "get")).elements[0]
        table = await query.table(element, 1000, 1, links=False)
        return [table.columns, *table.rows]

    com = FakeAutomation()
    com.root.children = [grid] if grid else com.root.children
    query = query_of(com)
    return asyncio.run(read())


NAMES, RECORDS = ("Id", "Note", "Total"), [(f"A-{n}", "late" * (n % 2), f"{n}.50") for n in range(30)]


def test_a_winforms_grid_is_read_whole_without_its_row_headers_or_its_row_for_a_new_record():
    assert table_of(winforms_grid(NAMES, RECORDS, in_view=5)) == [NAMES, *RECORDS]


def test_a_winforms_cell_is_brought_into_view_by_selecting_it():
    access, grid = node_of(winforms_grid(NAMES, RECORDS, in_view=5))
    cell = grid.children[20].children[0]
    assert "offscreen" in cell.states and asyncio.run(access.perform(cell, "reveal"))
    assert "offscreen" not in asyncio.run(access.read(cell)).states


def test_the_headers_of_a_wpf_grid_stay_with_columns_that_are_moved_or_hidden():
    grid = wpf_grid(NAMES, RECORDS, {2: 0, 1: 1}, count=31)
    assert table_of(grid) == [NAMES[1:], *(record[1:] for record in RECORDS)]


def test_a_virtual_grid_is_scrolled_through():
    assert table_of()[1:] == [(f"Part {n}", f"{n * 3} kg") for n in range(1, 151)]


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        (wpf_grid(NAMES, RECORDS, {0: 0}, count=500), "of its 500 rows"),
        (Control(GRID, "", Control(CUSTOM, "Row 0", Control(CUSTOM, "Id Row 0"))), "rows and columns"),
    ],
)
def test_a_grid_that_cannot_be_read_whole_is_an_error(grid, words):
    with pytest.raises(NotActionable, match=words):
        table_of(grid)


@pytest.mark.parametrize(("text", "rows"), [("Part 1", [1]), ("Part 15", [15]), ("50 kg", [50, 150])])
def test_every_part_of_a_long_list_is_searched_for_the_best_matches(text, rows):
    async def search():
        while not (found := await query.look_up(Selector("", text=text), "click")).elements:
            assert await query.scroll_on(text)
        return found

    query = query_of(FakeAutomation())
    assert sorted(each.row_number for each in asyncio.run(search()).elements) == rows


@pytest.mark.parametrize("hresult", [0x80004005, 0x80131509, 0x80040201, -2147417848])
def test_a_press_with_an_unknown_result_is_neither_delivered_nor_left_to_the_pointer(hresult):
    def fail():
        raise error_for(hresult, "Invoke")

    access, node = node_of(Control(BUTTON, "Post", invoked=fail))
    with pytest.raises(RefrainError) as caught:
        asyncio.run(access.perform(node, "press"))
    assert caught.value.delivered is Delivered.UNKNOWN


def test_a_button_that_goes_with_its_window_was_pressed():
    def close():
        com.tops.clear()
        raise error_for(0x80040201, "Invoke")

    com = FakeAutomation()
    com.root.children = [Control(BUTTON, "OK", invoked=close)]
    access = UiaAccess(com, com.windows)
    assert asyncio.run(access.perform(asyncio.run(access.roots())[0].children[0], "press"))


def test_a_document_is_read_through_the_text_pattern_with_plain_line_breaks():
    _, node = node_of(Control(DOCUMENT, "Text editor", text="one\r\ntwo\rthree"))
    assert (node.role, node.value, node.states) == ("textbox", "one\ntwo\nthree", {"editable", "multiline"})


def test_a_long_text_is_read_whole_though_its_value_is_cut():
    text = "A line of the log.\n" * 500
    assert node_of(Control(DOCUMENT, "Log", text=text, ValueValue=text[:4096]))[1].value == text


@pytest.mark.parametrize(("toggled", "is_mixed"), [(0, False), (1, False), (2, True)])
def test_a_half_ticked_box_is_told_from_a_cleared_one(toggled, is_mixed):
    com = FakeAutomation()
    com.named("Gift").told["ToggleToggleState"] = toggled
    [box] = asyncio.run(query_of(com).look_up(Selector("", role="checkbox"), "uncheck")).elements
    assert ("mixed" in box.traits) == is_mixed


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
