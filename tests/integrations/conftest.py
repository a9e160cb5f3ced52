import pytest


@pytest.fixture
def here(shell, monkeypatch):
    """The shell, with this process standing in its folder."""
    monkeypatch.chdir(shell.folder)
    return shell
