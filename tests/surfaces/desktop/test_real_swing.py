"""Habits of Swing programs that Java's bridge or a quick hand would trip over, in a real one."""

import pytest

from refrain.surfaces.desktop.elements import key_in
from tests.surfaces.desktop.driver import Driver
from tests.surfaces.desktop.test_real_toolkits import APPS, FORMS, require

pytestmark = pytest.mark.long


@pytest.fixture
def habits(programs, tmp_path):
    require(FORMS["swing"][1])
    with Driver(("java", str(APPS / "SwingHabits.java")), tmp_path, timeout=90) as driver:
        yield driver


def test_a_window_may_be_changed_outside_the_event_thread(habits):
    habits.do("click", "text=Load")
    assert habits.do("get", "text", "text=Loaded").value == "Loaded"


def test_a_field_is_left_before_a_control_acts(habits, tmp_path):
    tree = habits.surface._app.latest
    x, y = tree.by_key[key_in(habits.element("text=Apply").handle)].visible_box.centre
    ways = [
        ("Reference", "Booked", lambda: habits.do("check", "label=Booked")),
        ("Reference", "Paid", lambda: habits.do("check", "label=Paid")),
        ("Reference", "Save", lambda: habits.do("menu", "File > Save")),
        ("Notes", "Save", lambda: habits.do("menu", "File > Save")),
        ("Notes", "Apply", lambda: habits.do("click", "text=Apply")),
        *[("Reference", "Apply", lambda: habits.at("click", (x - tree.frame.x, y - tree.frame.y)))] * 10,
    ]
    for number, (field, _, act) in enumerate(ways):
        habits.do("fill", f"label={field}", f"R{number}")
        act()
    saved = [f"{control}=R{number}" for number, (_, control, _) in enumerate(ways)]
    assert (tmp_path / "saved.txt").read_text().split() == saved


def test_a_table_is_read_once_a_timer_of_swing_or_a_thread_has_filtered_it(habits):
    for field, name in (("Find", "Anna"), ("Search", "Bert"), ("Find", "Carl"), ("Guarded", "Anna")):
        habits.do("fill", f"label={field}", name)
        assert habits.do("get", "table", "role=table").value == [{"Name": name}]
