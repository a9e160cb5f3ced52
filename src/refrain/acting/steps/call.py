"""`call`: a tool of an MCP server that the user's own settings name."""

from __future__ import annotations

import asyncio
import json
import os
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from refrain.acting.action import Action, Outcome, Write, WriteStatus
from refrain.acting.fence.risk import StepContext
from refrain.errors import Code, Delivered, RefrainError, did_you_mean, missing_extra
from refrain.flow.model import Effect
from refrain.lexicon.text import path_words, shorten
from refrain.settings import Server
from refrain.targeting.element import Element

MOST_TEXT = 1_000_000  # characters of one answer


@dataclass(frozen=True)
class RemoteTool:
    name: str
    description: str
    input_schema: dict[str, Any]
    read_only: bool
    destructive: bool


class ToolServers:
    """A server starts at its first use, and runs until `close`."""

    def __init__(self, servers: Mapping[str, Server]) -> None:
        self._servers = servers
        self._ready: dict[str, asyncio.Future[tuple[Any, list[RemoteTool]]]] = {}
        self._holders: list[asyncio.Task[None]] = []
        self._closing = asyncio.Event()

    def server(self, name: str) -> Server:
        if name not in self._servers:
            hint = f"{did_you_mean(name, self._servers)} Add [mcp.{name}] to refrain.toml under REFRAIN_HOME."
            raise RefrainError(Code.INVALID_INPUT, f'No MCP server is named "{name}".', hint.strip())
        return self._servers[name]

    async def tools(self, name: str) -> list[RemoteTool]:
        return (await self._connected(name))[1]

    async def call(self, action: Action, outcome: Outcome, passes: Callable[[StepContext], Awaitable[bool]]) -> None:
        name, wanted = action.options["server"], action.options["tool"]
        client, tools = await self._connected(name)
        if not (tool := next((each for each in tools if each.name == wanted), None)):
            hint = did_you_mean(wanted, (each.name for each in tools))
            raise RefrainError(Code.NOT_FOUND, f'The server "{name}" has no tool "{wanted}".', hint)
        traits = ("reads",) if tool.read_only else ("destroys",) if tool.destructive else ()
        outcome.element = Element(role="tool", name=path_words(wanted), sections=(name,), traits=traits)
        if not await passes(StepContext(action, outcome.element)):
            return
        writes = action.effect is not Effect.READ and (bool(action.effect) or not tool.read_only)
        outcome.effect = Effect.WRITE if writes else Effect.READ
        outcome.delivered, outcome.accounted = Delivered.UNKNOWN, True
        outcome.writes = [Write(what := f"{wanted} of {name}", WriteStatus.IN_DOUBT)] * writes
        try:
            async with asyncio.timeout(timeout := self._servers[name].timeout):
                result = await client.call_tool(wanted, json.loads(action.values[0]) if action.values else {})
        except TimeoutError:
            raise _failed(f"{what} did not answer within {timeout:g}s.", writes) from None
        except Exception as failure:
            raise _failed(f"{what} failed: {_cause(failure)}", writes) from None
        outcome.delivered = Delivered.YES
        text = "\n".join(part.text for part in result.content if part.type == "text")
        outcome.value = text = text or json.dumps(result.structured_content or "", ensure_ascii=False).strip('"')
        if result.is_error or len(text) > MOST_TEXT:
            raise _failed(f'{what} {"failed" if result.is_error else "said too much"}: "{shorten(text, 400)}"', writes)
        for check in action.checks:
            if not check.text or check.text.is_in(text) == check.gone:
                raise _failed(f'Expected {check}, but {what} said "{shorten(text, 400)}".', writes)
        outcome.writes = [Write(what, WriteStatus.DONE)] * writes

    async def close(self) -> None:
        self._closing.set()
        await asyncio.gather(*self._holders, return_exceptions=True)

    async def _connected(self, name: str) -> tuple[Any, list[RemoteTool]]:
        if name not in self._ready:
            server, ready = self.server(name), asyncio.get_running_loop().create_future()
            self._ready[name] = ready
            self._holders.append(asyncio.ensure_future(self._hold(name, server, ready)))
        return await asyncio.shield(self._ready[name])

    async def _hold(self, name: str, server: Server, ready: asyncio.Future[tuple[Any, list[RemoteTool]]]) -> None:
        """The SDK wants a connection to be opened and closed by one task."""
        try:
            import mcp
        except ImportError:
            ready.set_exception(missing_extra("mcp"))
            return
        given = {variable: os.environ[variable] for variable in server.variables if variable in os.environ}
        program = mcp.StdioServerParameters(command=server.command[0], args=list(server.command[1:]), env=given)
        log: Any
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            try:
                async with (
                    asyncio.timeout(server.timeout) as limit,
                    mcp.Client(mcp.stdio_client(program, log)) as client,
                ):
                    ready.set_result((client, await _listed(client)))
                    limit.reschedule(None)
                    await self._closing.wait()
            except Exception as failure:
                log.seek(0)
                said = " ".join(log.read(100_000).splitlines()[-1:])
                cause = f"no answer within {server.timeout:g}s" if limit.expired() else said or _cause(failure)
                if not ready.done():
                    hint = f"Check `command` under [mcp.{name}], by running it yourself."
                    message = f'The MCP server "{name}" did not start: {shorten(cause, 300)}'
                    ready.set_exception(RefrainError(Code.TOOL_FAILED, message, hint))
            finally:
                del self._ready[name]


async def list_tools(name: str, server: Server) -> list[RemoteTool]:
    toolbox = ToolServers({name: server})
    try:
        return await toolbox.tools(name)
    finally:
        await toolbox.close()


async def _listed(client: Any) -> list[RemoteTool]:
    tools: list[RemoteTool] = []
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        for each in page.tools:
            hints = (bool(getattr(each.annotations, hint, False)) for hint in ("read_only_hint", "destructive_hint"))
            tools.append(RemoteTool(each.name, each.description or "", each.input_schema, *hints))
        if not (cursor := page.next_cursor):
            return tools


def _failed(message: str, writes: bool) -> RefrainError:
    if writes:
        return RefrainError(Code.IN_DOUBT, message, "It may have taken effect. Look before you try it again.")
    return RefrainError(Code.TOOL_FAILED, message, "It only reads, so it is safe to try again.")


def _cause(failure: BaseException) -> str:
    while isinstance(failure, BaseExceptionGroup):
        failure = failure.exceptions[0]
    return str(failure) or type(failure).__name__
