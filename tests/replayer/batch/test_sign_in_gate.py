import asyncio

import pytest

from refrain.replayer.batch.lead_in import LeadIn
from refrain.replayer.batch.sign_in_gate import SignInGate
from refrain.replayer.prepare.program import Program
from tests.support.shell import FLOW


async def crowds(gate, users, works):
    """Gives how many were signing in as each worker began to."""
    inside, seen = [], []

    async def sign_in(user):
        async with gate.turn(user):
            inside.append(user)
            seen.append(len(inside))
            for _ in range(20):
                await asyncio.sleep(0)
            inside.remove(user)
            if works:
                gate.note_success(user)

    await asyncio.gather(*map(sign_in, users))
    return seen


@pytest.mark.parametrize(
    ("users", "works", "seen"),
    [("aaaa", True, [1, 1, 2, 3]), ("aaaa", False, [1, 1, 1, 1]), ("abcd", True, [1, 1, 1, 1])],
)
def test_only_those_go_together_whose_password_has_just_worked(users, works, seen):
    assert asyncio.run(crowds(SignInGate(), users, works)) == seen


def test_a_password_that_worked_earlier_is_tried_alone_again():
    gate = SignInGate()
    gate.note_success("a")
    assert asyncio.run(crowds(gate, "aaa", works=False)) == [1, 1, 1]


@pytest.mark.parametrize(
    ("code", "together"),
    [
        ("", True),
        ('<fill name="Code" value="{{ password | totp }}"/>', False),
        ('<goto url="/mail"/><get css="p" into="code"/>', False),
    ],
)
def test_a_sign_in_that_takes_a_code_goes_alone(cli, code, together):
    setup = '<setup><fill name="Password" value="{{ password }}"/>%s<click name="Sign in"/></setup>'
    cli.write("http://localhost:9/", setup % code + '<get css="h1" into="title"/>', '<secret name="password"/>')
    assert LeadIn(Program(cli.folder / FLOW, cli.folder)).may_sign_in_together is together
