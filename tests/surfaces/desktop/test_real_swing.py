"""Habits of Swing programs that Java's bridge or a quick hand would trip over, in a real one."""

import pytest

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
