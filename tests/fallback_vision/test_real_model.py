"""Against a real model server, when TEST_MODEL_ENDPOINT names one. It proves the protocol, not the model's aim."""

import os

import pytest

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.chat import Chat
from refrain.fallback_vision.model import locate
from refrain.settings import Model


@pytest.mark.timeout(1200)
@pytest.mark.parametrize(("description", "target"), [("Print", "print"), ("Confirm", None)])
def test_a_real_model_is_understood_and_its_mistakes_are_caught(camera, description, target):
    name, key = os.environ.get("TEST_MODEL", "local"), os.environ.get("TEST_MODEL_KEY", "")
    chat = Chat(Model(name, os.environ["TEST_MODEL_ENDPOINT"], key, timeout=300))
    shot = camera.of_html(
        "<style>button{font:24px DejaVu Sans;padding:10px 20px;margin:24px}</style>"
        "<button id=print>Print</button><button id=close>Close</button><button id=proceed>Confirm and continue</button>",
        width=500,
        height=280,
    )
    try:
        spot = locate(chat, shot.screen, description, is_secret=None)
    except RefrainError as error:
        print(error.message, chat.usage)
        # A small model may write a box with its corners out of order, but each reply has to have been JSON.
        assert error.code is Code.NOT_FOUND or "is not in the order" in error.message, error.message
    else:
        print(spot, chat.usage)
        assert target and shot.under(spot) == target
    assert chat.usage.input_tokens > 50 * chat.usage.calls and chat.usage.output_tokens > 0
