"""What the neutral layer may expect of either platform. AT-SPI is real; of UIA, the COM layer is a fake."""

import asyncio
import json
import time

import pytest

from refrain.surfaces.desktop.uia.access import UiaAccess
from tests.apps.desktop import GTK_FORM
from tests.surfaces.desktop.driver import Driver
from tests.surfaces.desktop.fake_com import FakeAutomation


class Form:
    def __init__(self, access, run, saved):
        self.access, self._saved = access, saved
        self.run = lambda call: run(asyncio.wait_for(call, 10))

    def nodes(self):
        return [node for tree in self.run(self.access.roots()) for node in tree.walk()]

    def find(self, role, name="", state=""):
        give_up = time.monotonic() + 5
        while time.monotonic() < give_up:
            for node in self.nodes():
                if (node.role, node.label) == (role, name) and (not state or state in node.states):
                    return node
        raise AssertionError(f"no {state} {role} {name}")

    def saved(self):
        assert self.run(self.access.perform(self.find("button", "Save"), "press"))
        return self._saved()


@pytest.fixture(scope="module", params=[pytest.param("atspi", marks=pytest.mark.programs), "uia"])
def form(request, tmp_path_factory):
    if request.param == "uia":
        com = FakeAutomation()
        yield Form(UiaAccess(com, com.windows), asyncio.run, lambda: com.saved)
    else:
        with Driver(GTK_FORM, tmp_path_factory.mktemp("form")) as app:
            yield Form(app.surface._app.access, app.run, lambda: json.loads((app.folder / "saved.json").read_text()))


def test_controls_have_aria_roles_boxes_and_keys_that_last(form):
    nodes = form.nodes()
    expected = {("window", "Order"), ("menuitem", "File"), ("textbox", "Name:"), ("combobox", "Size:")}
    assert expected | {("checkbox", "Gift"), ("slider", "Volume:")} <= {(each.role, each.label) for each in nodes}
    assert [each.key for each in nodes] == [each.key for each in form.nodes()]
    assert len({each.key for each in nodes}) == len(nodes)
    assert form.find("button", "Locked", "disabled").box and form.find("combobox", "Size:").value == "Small"


def test_values_are_set_and_read_back_but_a_password_is_not_read(form):
    for role, name, value in (
        ("textbox", "Name:", "Zoë 李"),
        ("textbox", "PIN:", "hunter2"),
        ("slider", "Volume:", "40"),
    ):
        assert form.run(form.access.set_value(form.find(role, name), value))
    assert [form.saved()[key] for key in ("name", "pin", "volume")] == ["Zoë 李", "hunter2", 40]
    assert form.run(form.access.read(form.find("textbox", "Name:", "editable"))).value == "Zoë 李"
    assert form.find("textbox", "PIN:", "password") and "hunter2" not in repr(form.nodes())


def test_what_a_control_cannot_do_is_refused(form):
    assert not form.run(form.access.set_value(form.find("button", "Save"), "x"))
    assert not form.run(form.access.set_value(form.find("slider", "Volume:"), "loud"))
    assert not form.run(form.access.perform(form.find("textbox", "Name:"), "press"))


def test_actions_change_states(form):
    for role, name, move, state in (
        ("checkbox", "Gift", "press", "checked"),
        ("button", "More", "open", "expanded"),
        ("textbox", "PIN:", "focus", "focused"),
    ):
        node = form.find(role, name)
        assert state not in node.states and form.run(form.access.perform(node, move))
        assert form.find(role, name, state).key == node.key
    assert form.run(form.access.choose(form.find("tablist"), [form.find("tab", "Shipping")]))
    assert form.find("tab", "Shipping", "selected") and form.saved()["gift"]


def test_shut_menus_are_out_of_the_tree_but_can_be_listed(form):
    assert [each.label for each in form.nodes() if each.role in ("menuitem", "option")] == ["File"]
    assert form.run(form.access.folded(form.find("menuitem", "File", "opens")))[0].label == "Save"
    sizes = form.run(form.access.folded(form.find("combobox", "Size:")))
    assert [each.label for each in sizes] == ["Small", "Medium", "Large"]


def test_a_long_table_comes_in_parts_that_add_up(form):
    rows, turns = {}, 0
    while form.run(form.access.load_rows(form.find("table", state="partial"), restart=not turns)):
        rows |= {row.index: [cell.label for cell in row.children] for row in form.find("table").children}
        turns += 1
    assert turns > 1
    assert rows == {-1: ["Part", "Weight"]} | {at: [f"Part {at + 1}", f"{at * 3 + 3} kg"] for at in range(150)}


def test_an_action_that_opens_a_modal_dialog_returns_and_the_dialog_can_be_answered(form):
    assert form.run(form.access.perform(form.find("button", "Ask"), "press"))
    dialog, yes = form.find("alertdialog", state="modal", name=_title(form)), form.find("button", "Yes")
    assert "Keep the order?" in [each.label for each in dialog.walk()]
    assert [each.key for each in form.nodes()].count(yes.key) == 1
    assert form.run(form.access.perform(yes, "press"))
    assert form.saved() and form.run(form.access.read(yes)) is None


def _title(form):
    return next(each.label for each in form.nodes() if each.role == "alertdialog")
