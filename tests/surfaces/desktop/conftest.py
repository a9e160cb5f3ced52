import sys
from pathlib import Path


def pytest_ignore_collect(collection_path):
    """Elsewhere than on Linux, a file that has nothing for UI Automation may not even import."""
    if collection_path.name == "test_win32.py":
        return sys.platform != "win32"
    if sys.platform != "linux" and collection_path.match("test_*.py") and collection_path.name != "test_notepad.py":
        return "uia" not in collection_path.read_text(encoding="utf-8") or None
    return None


def pytest_collection_modifyitems(config, items):
    """Each platform runs the tests of its own applications. The summary counts the others as deselected."""
    foreign = [item for item in items if Path(__file__).parent in item.path.parents and not _runs_here(item)]
    config.hook.pytest_deselected(items=foreign)
    items[:] = [item for item in items if item not in foreign]


def _runs_here(item):
    if item.path.name in ("test_notepad.py", "test_win32.py"):
        return sys.platform == "win32"
    return sys.platform == "linux" or item.path.name == "test_uia.py" or item.name.endswith("[uia]")
