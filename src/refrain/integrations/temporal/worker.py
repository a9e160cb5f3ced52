"""`refrain worker`: takes rows from Temporal until it is told to stop."""

from __future__ import annotations

import asyncio
import logging
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from refrain.errors import Code, RefrainError
from refrain.integrations.temporal.activity import HEARTBEAT, RowActivity
from refrain.integrations.temporal.client import connect
from refrain.integrations.temporal.messages import QUEUE
from refrain.integrations.temporal.rate_limit import RateLimiter
from refrain.integrations.temporal.workflows import BatchWorkflow, RollCallWorkflow, RowWorkflow

_FAREWELL = timedelta(seconds=20)  # for the rows that are under way
_LAST_WORD = 0.5  # seconds for the workflows of those rows to end
_SWEEP = 30  # seconds


async def work(
    address: str,
    slots: int,
    rate_limiter: RateLimiter,
    folder: Path,
    environment: Mapping[str, str],
    tell: Callable[[str], None],
) -> None:
    logging.getLogger("temporalio").setLevel(logging.CRITICAL)  # it would print a traceback for each retry
    client, stop = await connect(address), asyncio.Event()
    with suppress(NotImplementedError):  # Windows has Ctrl-C alone
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    row_activity = RowActivity(client, slots, rate_limiter, folder, environment, tell)
    # Apart, so that the rows under way can still record their intents while this worker, perhaps the last, stops.
    ledgers = Worker(
        client,
        task_queue=QUEUE,
        workflows=[BatchWorkflow, RollCallWorkflow, RowWorkflow],
        no_remote_activities=True,
        workflow_runner=UnsandboxedWorkflowRunner(),  # the sandbox would import Refrain anew for each row
        max_cached_workflows=0,  # so no row's ledger waits for a worker that has died
    )
    rows = Worker(
        client,
        task_queue=QUEUE,
        activities=[row_activity.take],
        max_concurrent_activities=slots,
        max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT),
        graceful_shutdown_timeout=_FAREWELL,
    )
    try:
        async with ledgers:
            async with rows:
                tell(f"Taking rows from {address}, {slots} at a time.")
                while not stop.is_set():
                    with suppress(TimeoutError):
                        await asyncio.wait_for(stop.wait(), _SWEEP)
                    await row_activity.browsers.sweep()
            await asyncio.sleep(_LAST_WORD)
    except RuntimeError as error:
        message = f"Temporal gives this worker no work. {str(error).partition(': Status {')[0]}."
        hint = "Check TEMPORAL_NAMESPACE, and what the server allows."
        raise RefrainError(Code.TEMPORAL_UNAVAILABLE, message, hint) from None
    finally:
        await row_activity.browsers.sweep(everything=True)
