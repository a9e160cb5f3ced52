import asyncio

import pytest

from refrain.replayer.batch.sign_in_gate import SignInGate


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
