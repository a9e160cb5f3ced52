"""A replay exits with 0 only if the application has had its chance to save, and shows no sign of having lost it."""

import json
from pathlib import Path

import pytest

from refrain.surfaces.desktop import ending
from tests.apps.desktop import GTK_FORM, button
from tests.support.shell import FLOW

COMMAND = f"{GTK_FORM[0]} {Path(GTK_FORM[1]).with_name('slow_saver.py')}"
ADD = '<click role="button" name="Add" effect="write"/>'


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(ending, "_TIMER_TIMEOUT", 2.0)
    monkeypatch.setattr(ending, "_WORK_TIMEOUT", 4.0)


def replay(shell, how, *options, last=ADD):
    steps = f'<open command="{COMMAND} {how}" virtual="true"/><fill role="textbox" value="Pay rent"/>{last}'
    shell.put(FLOW, f'<flow format="1">{steps}</flow>')
    return shell.replay("--json", *options, ok=False)


@pytest.mark.long
def test_a_save_on_a_timer_is_waited_for(inline):
    assert replay(inline, "on-a-timer").status == 0
    assert (inline.folder / "saved").read_text() == "Pay rent"


@pytest.mark.parametrize(
    ("how", "last"),
    [
        ("on-quit", ""),
        pytest.param("at-once asks", ADD, marks=pytest.mark.long),
        pytest.param("starts-over", ADD, marks=pytest.mark.long),
        pytest.param("on-quit animates", ADD, marks=pytest.mark.long),
    ],
)
def test_a_job_that_is_saved_is_done(inline, hurried, how, last):
    ran = replay(inline, how, last=last)
    assert ran.status == 0, ran.said
    assert (inline.folder / "saved").read_text() == "Pay rent"


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("logs asks", "Discard it?"),
        ("crashes", "status 3"),
        pytest.param("complains", "Discard it?", marks=pytest.mark.long),
        pytest.param("at-once computes", "still at work", marks=pytest.mark.long),
        pytest.param("counts", "still at work", marks=pytest.mark.long),
    ],
)
def test_a_job_that_may_be_lost_ends_in_doubt(inline, hurried, how, words):
    ran = replay(inline, how)
    error = json.loads(ran.out)["error"]
    assert (ran.status, error["delivered"]) == (4, "unknown") and words in error["message"], ran.said


@pytest.mark.long
def test_a_reading_does_not_excuse_a_change_that_was_not_saved(inline, hurried):
    assert replay(inline, "asks", last=f'{ADD}<get role="textbox" into="task"/>').status == 4


@pytest.mark.long
def test_a_save_does_not_cover_a_box_that_is_ticked_after_it(inline, hurried):
    ran = replay(inline, "at-once asks", last=f'{ADD}<check role="checkbox" name="Urgent"/>')
    assert ran.status == 4 and "Discard it?" in ran.out, ran.said


def test_a_dry_run_gives_no_chance_to_save(inline):
    assert replay(inline, "on-quit", "--dry-run").status == 0
    assert not (inline.folder / "saved").exists()


@pytest.mark.long
def test_a_recording_ends_its_application_in_the_same_way(inline, hurried):
    inline.desktop("open", f"{COMMAND} on-quit", "--virtual", "--out", FLOW)
    inline.desktop("fill", "role=textbox", "Pay rent")
    inline.desktop("click", button("Add"))
    inline.close("desktop")
    assert (inline.folder / "saved").read_text() == "Pay rent"
