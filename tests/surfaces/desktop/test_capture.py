import asyncio
import os
import subprocess
from contextlib import AsyncExitStack, contextmanager

import pytest

from tests.apps.desktop import GTK_FORM, JOBS, TK_FORM, button
from tests.surfaces.desktop.driver import Driver

pytestmark = pytest.mark.programs


@contextmanager
def watched(command, folder):
    with Driver(command, folder) as app:
        stack = AsyncExitStack()
        app.person = app.run(stack.enter_async_context(app.surface.watching()))
        try:
            yield app
        finally:
            app.run(stack.aclose())


def worded(actions):
    return [(action.verb, *([action.element.name] if action.element else []), *action.values) for action in actions]


def item(name):
    return f'role=menuitem[name="{name}"]'


def click_in(app, title, x, y):
    """Whichever application's window that is, once it shows."""
    while not (found := [each for each in app.run(app.surface._app.screen.windows()) if each.title == title]):
        app.run(asyncio.sleep(0.05))
    app.xdotool("sleep", 0.3, "mousemove", "--window", found[0].id, x, y, "click", 1, "sleep", 0.3)


def test_clicks_and_keys_on_a_calculator_but_not_the_surfaces_own(tmp_path):
    with watched(JOBS["galculator"].command, tmp_path) as app:
        for key in "11*":
            app.by_hand("click", button(key))
        app.do("press", "2")
        app.do("dblclick", button("AC"))
        app.by_hand("key", "7")
        app.by_hand("key", "ctrl+c")
        actions = app.run(app.person.flush())
    assert worded(actions) == [("click", "1"), ("click", "1"), ("click", "*"), ("press", "7"), ("press", "Control+c")]


@pytest.mark.long
@pytest.mark.parametrize(("name", "field"), [("mousepad", "Name:"), ("featherpad", "File name:")])
def test_a_note_written_by_hand_is_its_final_values_and_menus(tmp_path, name, field):
    async def all_actions():
        return [action async for action in app.person]

    file = tmp_path / "n.txt"
    with watched(JOBS[name].command, tmp_path) as app:
        app.by_hand("click", "role=textbox")
        app.by_hand("type", "Helo")
        app.by_hand("key", "BackSpace")
        app.xdotool("key", "l", "o", "Return", "type", "there")
        app.by_hand("click", item("File"))
        app.by_hand("click", item("Save As"), pause=0.8)
        app.element(button("Cancel"))
        app.by_hand("key", "ctrl+a")
        app.xdotool("type", "--delay", 8, str(file))
        app.by_hand("key", "End", pause=0.4)  # GTK ignores Enter until it has checked the name
        app.by_hand("key", "Return", pause=0.8)
        app.by_hand("key", "ctrl+q")
        actions = app.run(asyncio.wait_for(all_actions(), 10))
    assert file.read_text().strip() == "Hello\nthere"
    assert worded(actions) == [
        ("fill", "", "Hello\nthere"),
        ("menu", "File > Save As"),
        ("fill", field, str(file)),
        ("press", field, "Enter"),
        ("press", "Control+q"),
    ]
    assert actions[0].element.value == "" and actions[2].element.dialog and actions[-1].observation.exited


def test_a_form_filled_by_hand_keeps_no_password_and_nothing_of_another_application(tmp_path):
    with watched(GTK_FORM, tmp_path) as app:
        app.by_hand("click", "label=Name")
        app.by_hand("type", "Ann\thunter2")
        app.by_hand("click", "label=Size")
        app.by_hand("click", item("Large"))
        app.by_hand("click", "label=Gift")
        app.by_hand("dblclick", 'role=cell[name="Part 2"]')
        app.by_hand("click", button("Ask"))
        app.by_hand("click", button("Yes"))
        for key in ("F10", "Down", "Return"):
            app.by_hand("key", key)
        with subprocess.Popen(TK_FORM, cwd=tmp_path, env=os.environ | app.surface.variables) as other:
            try:
                click_in(app, "Visitors", 250, 25)
                app.xdotool("type", "elsewhere")
                app.xdotool("key", "ctrl+e", "Return")
                click_in(app, "Visitors", 150, 75)
            finally:
                other.kill()
        actions = app.run(app.person.flush())
    assert (tmp_path / "saved.txt").read_text() == "nobodyelsewhere\n" and (tmp_path / "saved.json").exists()
    assert worded(actions) == [
        ("fill", "Name:", "Ann"),
        ("fill", "PIN:"),
        ("select", "Size:", "Large"),
        ("check", "Gift"),
        ("dblclick", "Part 2"),
        ("click", "Ask"),
        ("click", "Yes"),
        ("menu", "File > Save"),
    ]
    assert [action.password for action in actions].index(True) == 1 and "hunter2" not in repr(actions)


def test_a_quick_typist_loses_no_field_and_keys_in_a_combo_box_are_one_choice(tmp_path):
    with watched(GTK_FORM, tmp_path) as app:
        app.by_hand("click", "label=Name")
        app.xdotool("key", "A", "d", "a", "Tab", "4", "7", "Tab", "sleep", 0.3, "key", "Down", "sleep", 0.3)
        tabbed = app.run(app.person.flush())
        app.by_hand("click", "label=Size")
        app.by_hand("key", "Down")
        app.by_hand("key", "Return")
        dropped = app.run(app.person.flush())
    assert worded(tabbed) == [("fill", "Name:", "Ada"), ("fill", "PIN:"), ("select", "Size:", "Medium")]
    assert worded(dropped) == [("select", "Size:", "Large")]


def test_going_to_another_window_is_a_step_but_its_opening_is_not(tmp_path):
    with watched(GTK_FORM, tmp_path) as app:
        gift = app.element("label=Gift").box
        app.do("menu", "File > Ledger")
        app.by_hand("click", button("Balance"))
        click_in(app, "Order", gift[0] + 8, gift[1] + 8)
        actions = app.run(app.person.flush())
    assert worded(actions) == [("click", "Balance"), ("window", "Order"), ("check", "Gift")]


def test_with_no_tree_clicks_are_points_and_typing_is_reported_as_lost(tmp_path):
    with watched(TK_FORM, tmp_path) as app:
        click_in(app, "Visitors", 150, 25)
        app.by_hand("type", "hunter2")
        actions = app.run(app.person.flush())
    assert [(action.verb, action.at) for action in actions] == [("click", ((150, 25),)), ("lost", ())]
