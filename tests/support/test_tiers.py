import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest
from tests.support.inline import InlineShell
from tests.support.shell import Shell

@pytest.fixture
def declared(programs, tmp_path):
    Shell(tmp_path).browser("status")

@pytest.fixture
def undeclared(tmp_path):
    Shell(tmp_path).browser("status")

def test_by_fixture(declared): pass

@pytest.mark.programs
def test_by_marker(): pass

def test_pure(): pass

def test_command(undeclared): pass

@pytest.mark.parametrize("program", ["browser", "desktop"])
def test_caught(tmp_path, program):
    target = {"browser": ["http://127.0.0.1:1/"], "desktop": ["galculator", "--virtual"]}[program]
    with InlineShell(tmp_path, share_browser=False) as cli:
        cli.execute(program, ["open", *target])  # it reports the refusal, and raises nothing
"""


@pytest.mark.programs  # it needs the desktop's packages, for Refrain to get as far as starting one
def test_the_tier_follows_from_fixtures_and_a_quick_test_cannot_start_a_program(tmp_path):
    (tmp_path / "test_sample.py").write_text(TESTS)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def outcomes(markers):
        command = [
            sys.executable,
            "-c",
            "import pytest; pytest.main()",
            "-p",
            "tests.support.tiers",
            "-v",
            "-m",
            markers,
        ]
        printed = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
        lines = [line.removeprefix("test_sample.py::") for line in printed.splitlines()]
        return dict(line.split()[:2] for line in lines if line.startswith("test_"))

    assert outcomes("programs") == {"test_by_fixture": "PASSED", "test_by_marker": "PASSED"}
    assert outcomes("not programs") == {
        "test_pure": "PASSED",
        "test_command": "ERROR",
        "test_caught[browser]": "FAILED",
        "test_caught[desktop]": "FAILED",
    }
