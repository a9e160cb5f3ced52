"""Whether a step wrote the file that its dialog named."""

import pytest

from refrain.surfaces.desktop.launch import AppLaunch
from refrain.surfaces.desktop.named_files import DialogFiles, NamedFiles, versions_of


def test_a_file_counts_with_the_extension_that_an_application_gives_it(tmp_path):
    named = [tmp_path / "report [1].txt", tmp_path / "absent" / "notes.txt"]
    (tmp_path / "other.txt").touch()
    (tmp_path / "report [1]-old.txt").touch()
    (tmp_path / "report [1] files").mkdir()
    assert versions_of(named) == {}
    (saved := tmp_path / "report [1].odt").write_text("one")
    before = versions_of(named)
    saved.write_text("one and two")
    assert list(before) == [saved] and versions_of(named) != before


@pytest.mark.parametrize(
    ("typed", "written", "verdict"),
    [
        ("{}/home/a", "home/a.odt", True),
        ("a.odt", "work/a.odt", True),
        ("a.odt", "letters/a.odt", True),
        ("~/a.odt", "home/a.odt", True),
        ("a", "home/a.odt", None),
        ("a.odt", "work/b.odt", False),
        ("a", "work/b.odt", False),
        ("x" * 300, "work/b.odt", False),
        ("", "work/b.odt", None),
    ],
)
def test_a_bare_name_is_looked_for_where_a_file_dialog_starts(tmp_path, typed, written, verdict):
    for name in ("home", "work", "letters"):
        (tmp_path / name).mkdir()
    command = ("env", f"HOME={tmp_path}/home", "writer", f"{tmp_path}/letters/form.odt")
    named = NamedFiles(AppLaunch(command, tmp_path / "work", tmp_path))
    named.note_entered([typed := typed.format(tmp_path)])
    files = DialogFiles([typed], named)
    (tmp_path / written).touch()
    assert files.was_written() is verdict
