"""What is derived from the declared commands stays in step with them."""

from refrain.cli.commands import COMMANDS
from refrain.cli.completion import script
from refrain.cli.main import HANDLERS, handler_of
from refrain.session.vision import ACTIONS


def test_each_command_has_a_handler():
    assert COMMANDS.keys() - HANDLERS.keys() == {"browser", "desktop"}
    assert all(callable(handler_of(name)) for name in HANDLERS)


def test_completion_offers_what_vision_can_do():
    assert f'browser:vision) words="{" ".join(ACTIONS)}"' in script("bash")
