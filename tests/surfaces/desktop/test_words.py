"""Judgements of a list's item and of a last dialog that go by their words."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from refrain.home import home
from refrain.surfaces.desktop import ending
from refrain.surfaces.desktop.commands_in_lists import may_be_a_command


def test_a_users_own_word_makes_an_item_a_command():
    Path(home()).mkdir(parents=True, exist_ok=True)
    Path(home(), "lexicon.toml").write_text('irreversible = ["frobnicate"]')
    assert may_be_a_command("Frobnicate all", ["Ada Stone", "Bob Marsh"])
    assert not may_be_a_command("Ada Stone", ["Frobnicate all", "Bob Marsh"])


@pytest.mark.parametrize(("text", "is_a_start"), [("Welcome", True), ("Error: the file could not be saved", False)])
def test_a_dialog_that_tells_of_a_failure_is_no_start_dialog(monkeypatch, text, is_a_start):
    monkeypatch.setattr(ending, "name_of", lambda widget: widget.node.name)
    tree = SimpleNamespace(widgets=[SimpleNamespace(node=SimpleNamespace(role="button", name="Open"))])
    assert ending._offers_a_new_start(tree, text) is is_a_start
