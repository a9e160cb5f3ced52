"""A job that is saved where the virtual desktop will delete it is not done."""

from contextlib import nullcontext

import pytest

from refrain.errors import RefrainError
from refrain.surfaces.desktop import ending
from refrain.surfaces.desktop.atspi.toolkits import DIALOG_FILES
from refrain.surfaces.desktop.launch import AppLaunch
from refrain.surfaces.desktop.named_files import NamedFiles
from refrain.surfaces.desktop.private_data import DATA, SETTINGS, PrivateData
from tests.apps.desktop import GTK_FORM, button
from tests.support.shell import FLOW

NOTES = """
import pathlib
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk
box, field, add = Gtk.Box(), Gtk.Entry(), Gtk.Button(label="Add")
add.connect("clicked", lambda _: pathlib.Path(GLib.get_user_data_dir(), "notes").write_text(field.get_text()))
box.add(field)
box.add(add)
window = Gtk.Window(title="Notes", child=box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
"""


def write(tmp_path, arguments=(), title="Planner 0.4.4", entered=(), file="tasks.xml", before="", after="Pay rent"):
    for name in ("data", "config"):
        (tmp_path / name).mkdir()
    (tmp_path / "letter").touch()
    (tmp_path / "data" / file).write_text(before)
    files = NamedFiles(AppLaunch(("planner", *arguments), tmp_path, tmp_path))
    files.note_entered(entered)
    data = PrivateData({DATA: str(tmp_path / "data"), SETTINGS: str(tmp_path / "config")}, files, DIALOG_FILES)
    data.note_entered(["Pay rent", "12", *entered])
    data.begin_write()
    (tmp_path / "data" / file).write_text(after)
    data.check_write(title)
    return data


@pytest.mark.parametrize("case", [{}, {"arguments": ["--quiet"]}, {"before": "Pay rent", "after": "Pay rent" * 2}])
def test_a_write_that_lands_in_the_folder_fails(tmp_path, case):
    with pytest.raises(RefrainError, match=r"tasks\.xml"):
        write(tmp_path, **case)


@pytest.mark.parametrize(
    "case",
    [
        {"arguments": ["letter"]},
        {"entered": ["letter"]},
        {"title": "letter.txt - Editor"},
        {"file": "recently-used.xbel"},
        {"before": "Pay rent"},
        {"arguments": ["--app=https://books.example/"]},
        {"arguments": ["--profile=letter"]},
    ],
)
def test_a_copy_of_a_document_passes(tmp_path, case):
    write(tmp_path, **case).check_job(DATA, SETTINGS)


@pytest.mark.parametrize(
    "case",
    [{"after": "12"}, {"after": "UGF5IHJlbnQ="}, {"before": "done=0", "after": "done=1"}, {"file": "../config/a"}],
)
def test_any_other_change_in_either_folder_fails_the_job(tmp_path, case):
    data = write(tmp_path, **case)
    with pytest.raises(RefrainError, match="deleted when"):
        data.check_job(DATA, SETTINGS)


@pytest.mark.parametrize(
    ("case", "is_lost"),
    [
        ({"arguments": ["letter"]}, True),
        ({"entered": ["letter"], "after": "12"}, True),
        ({"title": "letter.txt - Editor"}, True),
        ({"title": "letter.txt - Editor", "after": "caret=12"}, False),
        ({"arguments": ["letter"], "file": "recently-used.xbel"}, False),
        ({"arguments": ["letter"], "file": "../config/a"}, False),
        ({"arguments": ["--app=https://books.example/"]}, False),
    ],
)
def test_a_job_that_leaves_its_file_as_it_was_may_not_end_up_in_the_data_folder(tmp_path, case, is_lost):
    data = write(tmp_path, **case)
    with pytest.raises(RefrainError, match="deleted when") if is_lost else nullcontext():
        data.check_job_with_a_file()


def test_an_import_into_the_data_folder_fails_its_replay(inline, monkeypatch):
    monkeypatch.setattr(ending, "_TIMER_TIMEOUT", 2.0)
    inline.put("notes.py", NOTES)
    inline.put("tasks.csv", "Pay rent")
    steps = '<fill role="textbox" value="tasks.csv"/><click role="button" name="Add" effect="write"/>'
    inline.put(FLOW, f'<flow format="1"><open command="{GTK_FORM[0]} notes.py" virtual="true"/>{steps}</flow>')
    ran = inline.replay(ok=False)
    assert ran.status and "deleted when" in ran.said, ran.said


def test_settings_that_are_stored_at_quitting_count_only_with_an_entry_in_them(tmp_path):
    data = write(tmp_path, file="../config/a", after="width=12")
    data.check_entries()
    (tmp_path / "config/a").write_text("task=Pay rent")
    with pytest.raises(RefrainError, match="deleted when"):
        data.check_entries()


def test_the_error_names_a_command_that_keeps_the_job(inline):
    inline.put("notes.py", NOTES)
    command = f"env XDG_DATA_HOME={inline.folder} {GTK_FORM[0]} notes.py"
    inline.desktop("open", command.split(" ", 2)[2], "--virtual")
    inline.desktop("fill", "role=textbox", "Pay rent")
    assert "env XDG_DATA_HOME=" in inline.desktop("click", button("Add"), ok=False).said
    inline.desktop("close", "--discard")
    inline.desktop("open", command, "--virtual", "--out", FLOW)
    inline.desktop("fill", "role=textbox", "Pay rent")
    inline.desktop("click", button("Add"))
    inline.close("desktop")
    assert (inline.folder / "notes").read_text() == "Pay rent"


def test_a_file_that_is_moved_to_the_trash_outlasts_the_desktop(inline, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    inline.put("old.txt", "Pay rent")
    trashing = "from gi.repository import Gio\nGio.File.new_for_path('old.txt').trash(None)\n"
    inline.put("notes.py", trashing + NOTES)
    inline.desktop("open", f"{GTK_FORM[0]} notes.py", "--virtual")
    inline.desktop("close", "--discard")
    assert (tmp_path / ".local/share/Trash/files/old.txt").read_text() == "Pay rent"
