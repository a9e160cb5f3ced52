"""What counts as the job's having reached a disk, and which jobs need not."""

import os
from types import SimpleNamespace

import pytest

from refrain.surfaces.desktop.launch import AppLaunch
from refrain.surfaces.desktop.named_files import NamedFiles
from refrain.surfaces.desktop.purpose import Purpose
from refrain.surfaces.desktop.storage import Moment, Storage
from refrain.surfaces.protocol import Gesture
from refrain.targeting.element import Element

LATER = 2**32  # seconds on the clock of files


@pytest.fixture
def later(monkeypatch):
    monkeypatch.setattr("refrain.surfaces.desktop.storage.time", SimpleNamespace(time=lambda: LATER))


@pytest.mark.parametrize(
    ("file", "written_bytes", "counts"),
    [
        ("books/main.db", 0, True),
        ("notes/team/Monday.txt", 0, True),
        ("books/report.pdf", 9, True),
        ("work/saved", 9, True),
        ("home/.local/share/books/all.xml", 9, True),
        ("held/open.db", 9, True),
        ("work/saved", 0, False),
        ("books/main.log", 9, False),
        ("books/.~lock.main.db#", 9, False),
        ("notes/.index/words", 9, False),
        ("home/.local/share/another/all.xml", 9, False),
        ("held/cache/open.db", 9, False),
        ("desktop/data/open.db", 9, False),
        ("elsewhere/unknown", 9, False),
    ],
)
def test_only_a_file_that_may_be_the_result_counts(tmp_path, monkeypatch, later, file, written_bytes, counts):
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    (path := tmp_path / file).parent.mkdir(parents=True)
    path.touch()
    os.utime(path, (LATER, LATER))
    command = ("env", f"HOME={tmp_path}/home", "books", f"{tmp_path}/books/main.db", f"{tmp_path}/notes")
    named = NamedFiles(AppLaunch(command, tmp_path / "work", tmp_path))
    program = SimpleNamespace(bytes_stored=lambda: written_bytes, open_files=lambda: [path] * (path.stem == "open"))
    storage = Storage(program, named, temporary=tmp_path / "desktop")
    assert storage.has_changed_since(Moment(0, LATER)) == counts


def test_a_file_that_is_dated_ahead_has_not_been_saved(tmp_path, later):
    (path := tmp_path / "main.db").touch()
    os.utime(path, (LATER + 3600, LATER + 3600))
    named = NamedFiles(AppLaunch(("books", str(path)), tmp_path, tmp_path))
    storage = Storage(SimpleNamespace(bytes_stored=lambda: 0, open_files=list), named)
    assert not storage.has_changed_since(storage.now())


def purpose_of(steps):
    purpose = Purpose()
    for step in steps.split(", "):
        name, _, dialog = step.partition(" in ")
        if step == "read":
            purpose.note_reading()
        elif step == "type":
            purpose.note_input(Gesture("fill", values=("Ann",)))
        elif step.startswith("Enter at "):
            field = Element("1", "textbox", step.removeprefix("Enter at "))
            purpose.note_input(Gesture("press", field, ("Enter",), may_write=True))
        else:
            purpose.note_input(Gesture("click", Element("1", "button", name, dialog=dialog), may_write=True))
    return purpose


@pytest.mark.parametrize(
    ("steps", "is_at_stake"),
    [
        ("type, Search, read", False),
        ("type, =, read", False),
        ("type, OK in Goal Seek, read", False),
        ("Statistics, read, Close", False),
        ("read, OK in Properties", False),
        ("Remove filter, read", False),
        ("type, Search", True),
        ("type, Add, read", True),
        ("type, Save filter, read", True),
        ("type, OK in New Payee, read", True),
        ("read, Post", True),
        ("read, type, OK in Properties", True),
    ],
)
def test_a_job_that_reads_may_also_change_something(steps, is_at_stake):
    assert purpose_of(steps).may_lose_work("Do you really want to quit?") == is_at_stake


@pytest.mark.parametrize(
    "question", ["Save changes?", "Quit without saving?", "Ohne Speichern beenden?", "Vill du spara ändringarna?"]
)
@pytest.mark.parametrize(
    ("steps", "is_at_stake"),
    [
        ("type, Search, read", False),
        ("type, Suchen, read", False),
        ("type, Enter at Search, read", False),
        ("type, OK in Find, Cancel, read, Close", False),
        ("type, Select All, read", False),
        ("type, Post, read", True),
        ("type, Lägg till, read", True),
        ("type, Enter at Task, read", True),
    ],
)
def test_any_other_question_leaves_only_a_write_that_is_known_to_look_out_of_doubt(question, steps, is_at_stake):
    assert purpose_of(steps).may_lose_work(question) == is_at_stake


@pytest.mark.parametrize(
    ("question", "is_about_more"),
    [
        ("Confirm Exit Are you sure you want to exit Ledger?", False),
        ("Möchten Sie das Programm wirklich beenden?", False),
        ("确定要退出吗？", False),
        ("Are you sure?", True),
        ("Quit? Your edits will be gone.", True),
        ("Commit the transaction before you exit?", True),
        ("Beenden? Ihre Eingaben werden verworfen.", True),
    ],
)
def test_a_question_is_only_about_quitting_if_each_of_its_words_is(question, is_about_more):
    assert purpose_of("Post, read").may_lose_work(question, "java Accounts - Ledger") == is_about_more
