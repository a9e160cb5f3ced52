import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from temporalio.service import RPCError, RPCStatusCode

from refrain.errors import RefrainError
from refrain.integrations.temporal import client


def after_one_outage(monkeypatch, health):
    monkeypatch.setattr(client, "_RETRY_PAUSE", 0)
    monkeypatch.setattr(client, "_OUTAGE_TIMEOUT", 0.2)
    server = SimpleNamespace(check_health=AsyncMock(side_effect=RPCError("", health, b"")))
    call = AsyncMock(side_effect=[RPCError("", RPCStatusCode.UNAVAILABLE, b""), "stored"])
    return asyncio.run(client.with_retries(SimpleNamespace(service_client=server), call))


def test_a_call_is_repeated_where_the_health_check_is_not_allowed(monkeypatch):
    assert after_one_outage(monkeypatch, RPCStatusCode.PERMISSION_DENIED) == "stored"


def test_a_server_that_stays_away_is_given_up_on(monkeypatch):
    with pytest.raises(RefrainError, match="has not answered"):
        after_one_outage(monkeypatch, RPCStatusCode.UNAVAILABLE)


def test_an_update_waits_for_a_living_worker_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(client, "_RETRY_PAUSE", 0)
    said = "Unable to perform workflow execution update due to Workflow Task in failed state."
    refusal = RPCError(said, RPCStatusCode.FAILED_PRECONDITION, b"")
    server = SimpleNamespace(service_client=SimpleNamespace(check_health=AsyncMock(return_value=True)))
    assert asyncio.run(client.with_retries(server, AsyncMock(side_effect=[refusal, refusal, "stored"]))) == "stored"
    monkeypatch.setattr(client, "_OUTAGE_TIMEOUT", 0.2)
    with pytest.raises(RefrainError, match="failed state"):
        asyncio.run(client.with_retries(server, AsyncMock(side_effect=refusal)))
