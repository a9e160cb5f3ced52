"""What goes on after a stop or a cancellation. The work is a stand-in for an interpreter, and the test paces it."""

import asyncio

import pytest

from refrain.errors import Code, RefrainError
from refrain.replayer import stop
from refrain.replayer.stop import Stopper, checkpoint, protect

LATE = RefrainError(Code.LIMIT_REACHED, "Too late.")


def answered_writes(end, *, is_row=False, is_item=False):
    """Calls `end` amid the first of two writes. Gives those that got their answer, and the code of the error."""
    stopper, answered = Stopper(), []

    async def write_twice():
        for number in (1, 2):
            checkpoint()
            protect(is_row=is_row)
            if number == 1:
                end(stopper)
            await asyncio.sleep(0.01)
            answered.append(number)

    async def loop():
        await stopper.run(write_twice(), lambda: True)
        await asyncio.sleep(0)
        answered.append("in the ledger")
        checkpoint()

    try:
        asyncio.run(stopper.run(loop() if is_item else write_twice(), lambda: True))
    except RefrainError as error:
        return answered, error.code
    return answered, None


def test_a_cancelled_run_finishes_its_write_and_begins_no_other():
    assert answered_writes(Stopper.cancel) == ([1], Code.INTERRUPTED)


def test_a_cancelled_row_is_finished():
    assert answered_writes(Stopper.cancel, is_row=True) == ([1, 2], None)


def test_a_cancelled_loop_finishes_and_records_its_item():
    assert answered_writes(Stopper.cancel, is_row=True, is_item=True) == ([1, 2, "in the ledger"], Code.INTERRUPTED)


def test_a_run_that_is_out_of_time_goes_on_for_its_grace():
    assert answered_writes(lambda stopper: stopper.stop(LATE)) == ([1, 2], None)


@pytest.mark.parametrize("is_row", [False, True])
def test_the_end_of_the_grace_cuts_no_write_short(monkeypatch, is_row):
    monkeypatch.setattr(stop, "GRACE", 0)
    assert answered_writes(lambda stopper: stopper.stop(LATE), is_row=is_row) == ([1], Code.LIMIT_REACHED)


@pytest.mark.parametrize("is_item", [False, True])
def test_an_abort_waits_for_nothing(is_item):
    assert answered_writes(Stopper.abort, is_row=True, is_item=is_item) == ([], Code.INTERRUPTED)
