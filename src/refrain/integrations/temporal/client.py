"""Connects to Temporal, and retries calls while it restarts."""

from __future__ import annotations

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, TypeVar

from temporalio.client import Client, WorkflowUpdateRPCTimeoutOrCancelledError
from temporalio.common import WorkflowIDReusePolicy
from temporalio.converter import (
    BinaryNullPayloadConverter,
    CompositePayloadConverter,
    DataConverter,
    JSONPlainPayloadConverter,
)
from temporalio.envconfig import ClientConfig
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode

from refrain.errors import Code, RefrainError

T = TypeVar("T")
ONCE = WorkflowIDReusePolicy.REJECT_DUPLICATE
_OUTAGE_TIMEOUT = 120  # seconds that a call waits for a server to come back
_RETRY_PAUSE = 1.0  # seconds
_TRANSIENT = {
    RPCStatusCode.UNAVAILABLE,
    RPCStatusCode.DEADLINE_EXCEEDED,
    RPCStatusCode.CANCELLED,
    RPCStatusCode.RESOURCE_EXHAUSTED,
    RPCStatusCode.ABORTED,
    RPCStatusCode.UNKNOWN,
    RPCStatusCode.INTERNAL,
}


class _UnsortedEncoder(json.JSONEncoder):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.sort_keys = False


class _UnsortedPayloads(CompositePayloadConverter):
    """The SDK's own `JSONPlainPayloadConverter` sorts keys, which would reorder the columns that a row has read."""

    def __init__(self) -> None:
        super().__init__(BinaryNullPayloadConverter(), JSONPlainPayloadConverter(encoder=_UnsortedEncoder))


def checked_address(address: str) -> str:
    if not re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", address, re.ASCII):
        message = "--temporal needs the address of a Temporal server."
        raise RefrainError(Code.INVALID_INPUT, message, "Write HOST:PORT, as in --temporal 127.0.0.1:7233.")
    return address


async def connect(address: str) -> Client:
    """Takes the namespace, TLS and the API key from Temporal's own TEMPORAL_* variables and profile."""
    try:
        config = ClientConfig.load_client_connect_config()
        config["target_host"] = address
        quiet = Runtime(telemetry=TelemetryConfig(logging=None))
        converter = DataConverter(payload_converter_class=_UnsortedPayloads)
        return await asyncio.wait_for(Client.connect(**config, runtime=quiet, data_converter=converter), 20)
    except (RuntimeError, ValueError, OSError):
        hint = "Check the address and the TEMPORAL_* variables. `temporal server start-dev` starts one to try."
        raise RefrainError(Code.TEMPORAL_UNAVAILABLE, f"No Temporal server answers at {address}.", hint) from None


async def with_retries(client: Client, call: Callable[[], Awaitable[T]]) -> T:
    """Repeats a call that is safe to repeat until Temporal answers. Raises LookupError if the workflow is gone."""
    give_up = time.monotonic() + _OUTAGE_TIMEOUT
    while True:
        try:
            return await call()
        except WorkflowUpdateRPCTimeoutOrCancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None
        except RPCError as error:
            if error.status is RPCStatusCode.NOT_FOUND:
                raise LookupError(error.message) from None
            if error.status not in _TRANSIENT and not (_awaits_a_worker(error) and time.monotonic() < give_up):
                hint = "Check the TEMPORAL_* variables, and what the server allows."
                raise RefrainError(Code.TEMPORAL_UNAVAILABLE, f"Temporal refused: {error.message}", hint) from None
        await _wait_for_server(client)


def _awaits_a_worker(error: RPCError) -> bool:
    """A workflow refuses updates from its task's third attempt on, until a worker completes one.

    Tasks that went to a worker which has been killed count as attempts. See `failUpdateWorkflowTaskAttemptCount` in
    the server's service/history/api/updateworkflow/api.go.
    """
    return error.status is RPCStatusCode.FAILED_PRECONDITION and "Workflow Task in failed state" in error.message


async def _wait_for_server(client: Client) -> None:
    """Returns once it answers, even with a refusal.

    Temporal Cloud refuses the health check to a namespace's API key
    (https://github.com/temporalio/temporal-worker-controller/issues/225).
    """
    give_up = time.monotonic() + _OUTAGE_TIMEOUT
    while time.monotonic() < give_up:
        await asyncio.sleep(_RETRY_PAUSE)
        try:
            if await client.service_client.check_health(timeout=timedelta(seconds=5)):
                return
        except RPCError as error:
            if error.status not in _TRANSIENT:
                return
    raise RefrainError(
        Code.TEMPORAL_UNAVAILABLE, f"Temporal has not answered for {_OUTAGE_TIMEOUT}s.", "Start it again."
    )
