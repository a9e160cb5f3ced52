import gc
import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.apps.django_admin import DjangoAdmin
from tests.apps.server import CACHE
from tests.support.notes_site import NotesSite
from tests.support.shell import Shell
from tests.support.site import Site

pytest_plugins = ["tests.support.systems", "tests.support.tiers"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart():
    """A shell starts a background job with SIGINT ignored, and the programs that tests interrupt would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Keeps Python from searching every imported module for cycles again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("REFRAIN_") and name != "REFRAIN_BROWSER"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("REFRAIN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("REFRAIN_RETRY_FOR", "0")  # a test of a site that is away would wait for it
    monkeypatch.setenv("NODE_COMPILE_CACHE", str(CACHE / "driver"))
    if "REFRAIN_BROWSER" not in os.environ and (quickest := shutil.which("chromium-headless-shell")):
        monkeypatch.setenv("REFRAIN_BROWSER", quickest)


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def shell(programs, tmp_path):
    """The installed commands, as real processes."""
    with Shell(tmp_path / "work") as shell:
        yield shell


@pytest.fixture
def inline(programs, tmp_path):
    """The same commands inside this process, which saves starting Python for each. The browser is real."""
    from tests.support.inline import InlineShell

    with InlineShell(tmp_path / "work") as shell:
        yield shell


@pytest.fixture
def cli(tmp_path):
    """The commands inside this process, for a test of the quick tier: it opens no browser or application."""
    from tests.support.inline import InlineShell

    with InlineShell(tmp_path / "work", share_browser=False) as shell:
        yield shell


@pytest.fixture
def django(programs, tmp_path):
    with DjangoAdmin(tmp_path / "django") as admin:
        yield admin


@pytest.fixture
def notes_site():
    """A site with a sign-in and a form, whose writes can be made to fail in each way."""
    with NotesSite() as notes_site:
        yield notes_site
