"""Whether a step wrote the file that its dialog named."""

from refrain.surfaces.desktop.named_files import versions_of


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
