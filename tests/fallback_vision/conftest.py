import os

import pytest

from tests.support.model import ScriptedModel

# It needs a model server, and minutes. Without one it is left out, since a skipped test fails CI.
collect_ignore = [] if os.environ.get("TEST_MODEL_ENDPOINT") else ["test_real_model.py"]


@pytest.fixture(scope="module")
def camera(programs):
    """For a module, not a session: Playwright's event loop holds the thread, and other tests need one of their own."""
    from tests.fallback_vision.screenshots import open_camera

    with open_camera() as camera:
        yield camera


@pytest.fixture
def endpoint():
    with ScriptedModel() as endpoint:
        yield endpoint
