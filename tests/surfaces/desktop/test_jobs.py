from dataclasses import replace

import pytest

from refrain.flow.pattern import Pattern
from refrain.lexicon import load_lexicon
from refrain.lexicon.text import tidy
from refrain.targeting.bound import BoundTarget
from refrain.targeting.describe import describe
from refrain.targeting.naming import DescribeContext
from refrain.targeting.similarity import appearance_of
from tests.apps.desktop import JOBS
from tests.surfaces.desktop.driver import Driver

pytestmark = pytest.mark.programs


def as_recorded(outcome, verb):
    """The target and the evidence that a flow would keep of a step."""
    element = outcome.capture.element
    target = describe(outcome.capture, DescribeContext(load_lexicon(), reading=verb == "get")).target
    identity = {"heading": element.page.heading, "dialog": element.dialog}
    return BoundTarget(
        target, appearance_of(element), {key: Pattern((tidy(text),)) for key, text in identity.items() if text}
    )


def test_galculator_multiplies_even_with_a_digit_twice_in_a_row(tmp_path):
    job = JOBS["galculator"]
    with Driver(job.command, tmp_path, recording=False) as app:
        pointer = app.xdotool("getmouselocation")
        assert [app.do(*step) for step in job.steps({"a": "123", "b": "456"})][-1].value == "56088"
        assert [app.do(*step) for step in job.steps({"a": "111", "b": "2"})][-1].value == "222"
        assert app.xdotool("getmouselocation") == pointer


def test_a_job_is_recorded_and_replayed_with_new_values_in_a_moved_and_resized_window(tmp_path):
    """test_flows.py does the same through the commands, and with the editors too."""
    job = JOBS["pasted"]
    values = job.values(tmp_path, 0)
    with Driver(job.command, tmp_path) as app:
        recorded = [app.do(*step) for step in job.steps(values)]
    assert job.is_done(values, recorded[-1].value)
    assert [bool(each.observation.exited) for each in recorded] == ["File > Quit" in step for step in job.steps(values)]

    values = job.values(tmp_path, 1)
    with Driver(job.command, tmp_path, recording=False) as app:
        app.xdotool("getactivewindow", "windowmove", "--sync", 40, 60, "windowsize", "--sync", 900, 700)
        for step, then in zip(job.steps(values), recorded, strict=True):
            outcome = app.perform(replace(app.action(*step), locator=then.capture and as_recorded(then, step[0])))
            assert not outcome.heals
    assert job.is_done(values, outcome.value)
