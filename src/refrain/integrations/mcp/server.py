"""Serves the MCP tools over stdio, with one recording session at a time."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import NotificationOptions, Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from refrain import __version__
from refrain.errors import Code, RefrainError, as_refrain_error, did_you_mean
from refrain.files import state_folder
from refrain.integrations.api.replay import Options
from refrain.integrations.catalogue import catalogue
from refrain.integrations.mcp.cancelled import Call, CancelledCalls, Describe
from refrain.integrations.mcp.flow_process import FlowProcess, FlowRequest
from refrain.integrations.mcp.progress import Progress, reporting
from refrain.integrations.mcp.results import Data, Outcome, result_of
from refrain.integrations.mcp.tools import HELP, INSTRUCTIONS, command_tool, flow_tool, help_on
from refrain.integrations.model_tools import CommandTool, check_values, command_tools
from refrain.integrations.schema_keys import by_own_names
from refrain.integrations.values import texts_of
from refrain.replayer.prepare.program import Program
from refrain.replayer.rate_limit import RateLimiter
from refrain.session.commands import Command
from refrain.session.hosts.embedded import EmbeddedSession, outcome_of
from refrain.session.options import timeout_of
from refrain.session.snapshot import apps

_WATCH = 1.0  # seconds between looks at what is promoted, and at whether the session is idle


class McpServer:
    def __init__(
        self,
        folder: Path,
        environment: Mapping[str, str],
        apps: Sequence[str],
        profiles: Sequence[str],
        describe: Describe,
        retry_for: float | None = None,
        rate: str = "",
        verbose: bool = False,
    ) -> None:
        self._folder, self._environment, self._describe = folder, environment, describe
        self._apps, self._profiles = apps, profiles
        if RateLimiter([rate] if rate else []).hosts:
            raise RefrainError(Code.INVALID_INPUT, "This rate is for every flow.", "Leave out the host, as in 30/m.")
        self._retry_for, self._rate, self._verbose = retry_for, rate, verbose
        self._tools = {tool.name: tool for tool in command_tools()}
        self._session: EmbeddedSession | None = None
        self._lock, self._last_used = asyncio.Lock(), time.monotonic()
        self._notes: list[str] = []  # of a session that was left idle
        self._cancelled = CancelledCalls(describe)
        self._bus = InMemorySubscriptionBus()
        self._client: ServerSession | None = None

    async def serve(self) -> None:
        server = Server(
            "refrain",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list,
            on_call_tool=self._call,
            on_subscriptions_listen=ListenHandler(self._bus),
        )
        watching = asyncio.ensure_future(self._watch())
        try:
            async with stdio_server() as (reading, writing):
                options = server.create_initialization_options(NotificationOptions(tools_changed=True))
                await server.run(reading, writing, options)
        finally:
            watching.cancel()
            await self._leave("its client went away")
            await self._cancelled.wait()

    async def _list(self, context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        self._client = context.session
        # With no application allowed, no desktop session can open. Those tools still answer, and say how to allow one.
        offered = (tool for tool in self._tools.values() if self._apps or tool.surface != "desktop")
        return types.ListToolsResult(tools=[*map(flow_tool, catalogue()[0]), *map(command_tool, offered), HELP])

    async def _call(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        outcome: Outcome
        arguments, text, png = call.arguments or {}, "", b""
        with reporting(context.session) as progress:
            await self._cancelled.wait()
            try:
                if call.name == HELP.name:
                    outcome, text = {}, help_on(arguments.get("tool", ""), self._tools)
                elif tool := self._tools.get(call.name):
                    outcome = await self._step(tool, tool.parse(arguments, self._folder))
                    png = Path(outcome["path"]).read_bytes() if tool.spec.name == "screenshot" else b""
                else:
                    outcome = await self._replay(call.name, arguments, progress)
            except Exception as failure:
                outcome = as_refrain_error(failure).without_flag()
        return result_of(outcome, text or self._describe(outcome), self._cancelled.take_notes(), png)

    async def _replay(self, name: str, arguments: Mapping[str, object], progress: Progress) -> Outcome:
        entries = {each.tool: each for each in catalogue()[0]}
        if not (entry := entries.get(name)):
            hint = f"{did_you_mean(name, [*entries, *self._tools])} A flow that was edited must be promoted again."
            raise RefrainError(Code.INVALID_INPUT, f'There is no tool "{name}".', hint)
        given = {key: value for key, value in arguments.items() if value is not None}
        values = texts_of(by_own_names(given, entry.schema()))
        if missing := [f'"{each}"' for each in entry.schema()["required"] if each not in values]:
            raise RefrainError(Code.INVALID_INPUT, f"No value was given for {', '.join(missing)}.", "Add the argument.")
        program, options = Program(entry.flow.path, self._folder), Options(require_promoted=True)
        check_values(program.flow.steps(), values, self._folder)
        self._cancelled.refuse_repeat(call := Call(name, values))
        if self._retry_for is not None:
            options["retry_for"] = self._retry_for
        if self._rate and any(each.inside("for-each") for each in program.steps):
            options["rate"] = self._rate
        process = FlowProcess(
            FlowRequest(str(entry.flow.path), values, options, self._verbose), self._environment, progress
        )
        try:
            return await asyncio.shield(process.outcome)
        except asyncio.CancelledError:
            process.cancel()
            self._cancelled.add(call, process.outcome)
            raise

    async def _step(self, tool: CommandTool, given: Data) -> Data:
        if tool.surface == "desktop" and tool.spec.name == "open":
            _check_app(given, self._apps)
        if given.get("profile") and given["profile"] not in self._profiles:
            hint = "A person allows one with `refrain mcp --profile NAME`."
            raise RefrainError(Code.FORBIDDEN, "This server may not use that profile.", hint)
        async with self._lock:
            if self._session and self._session.ended:
                await self._leave("it was closed")
            if not self._session and tool.spec.name == "apps":
                return await apps(timeout_of(Command("apps", given, self._folder)))
            if not self._session and tool.spec.name == "open":
                self._session, self._notes = EmbeddedSession("mcp", self._folder, self._environment), []
            if not self._session:
                message = " ".join(["No session is open.", *self._notes])
                raise RefrainError(Code.NO_SESSION, message, f"Call {tool.surface}_open.")
            self._cancelled.refuse_repeat(call := Call(tool.name, given))
            taking = self._session.send(tool.surface, tool.spec.name, given)
            try:
                data: Data = await outcome_of(taking)
                return data
            except asyncio.CancelledError:  # the step goes on to its end
                if not tool.read_only:
                    self._cancelled.add(call, outcome_of(taking))
                raise
            finally:
                self._last_used = time.monotonic()

    async def _leave(self, why: str) -> None:
        if session := self._session:
            self._session = None
            with suppress(RefrainError, OSError):  # then its journal stays, for `close --session`
                self._notes = await outcome_of(session.leave(why))

    async def _watch(self) -> None:
        known = _promotions()
        while True:
            await asyncio.sleep(_WATCH)
            async with self._lock:
                if (session := self._session) and (
                    session.ended or 0 < session.idle_timeout < time.monotonic() - self._last_used
                ):
                    await self._leave("it was left idle")
            if known != (known := _promotions()):
                # Newer clients subscribe; older ones are simply told.
                await self._bus.publish(ToolsListChanged())
                if self._client:
                    await self._client.send_tool_list_changed()


def _promotions() -> int:
    return state_folder("promotions").stat().st_mtime_ns


def _check_app(given: Data, allowed: Sequence[str]) -> None:
    """Allows only the programs that the person named, as an arbitrary one could approve a step."""
    asked = [*given.get("command", ()), *filter(None, [given.get("attach")])]
    if len(asked) != 1 or asked[0] not in allowed:
        hint = f"{did_you_mean(' '.join(asked), allowed)} A person allows one with `refrain mcp --app COMMAND`."
        raise RefrainError(Code.FORBIDDEN, "This server may not open that program.", hint.strip())
