"""`call`: a tool of an MCP server that the user's own settings name."""

from __future__ import annotations

import asyncio
import json
import os
import ssl
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from refrain import tls
from refrain.acting.action import Action
from refrain.acting.context import StepContext
from refrain.acting.fence.gate import Gate
from refrain.acting.result import StepResult
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.verdict import judge
from refrain.errors import Code, Delivered, RefrainError, did_you_mean, missing_extra
from refrain.flow.model import Effect
from refrain.lexicon.text import path_words, shorten
from refrain.settings import STEP_TIMEOUT, Server
from refrain.surfaces.observation import Observation
from refrain.surfaces.scratch import scratch_folder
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

    async def tool(self, server: str, name: str) -> RemoteTool:
        tools = await self.tools(server)
        if not (tool := next((each for each in tools if each.name == name), None)):
            hint = did_you_mean(name, (each.name for each in tools))
            raise RefrainError(Code.NOT_FOUND, f'The server "{server}" has no tool "{name}".', hint)
        return tool

    async def call(self, server: str, name: str, arguments: dict[str, Any], timeout: float = 0) -> Any:
        """Returns the SDK's result. Raises TimeoutError past `timeout`, which is by default the server's."""
        client, _ = await self._connected(server)
        async with asyncio.timeout(timeout or self.server(server).timeout):
            return await client.call_tool(name, arguments)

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
        log: Any
        with tempfile.TemporaryFile("w+", errors="replace") as log, scratch_folder() as folder:
            try:
                given = _trust_variables(server.ca_file, folder) | given
                program = mcp.StdioServerParameters(command=server.command[0], args=list(server.command[1:]), env=given)
                async with (
                    asyncio.timeout(server.timeout) as limit,
                    mcp.Client(mcp.stdio_client(program, log)) as client,
                ):
                    ready.set_result((client, await _listed(client)))
                    limit.reschedule(None)
                    await self._closing.wait()
            except RefrainError as error:
                ready.set_exception(error)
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


def _trust_variables(ca_file: Path | None, folder: Path) -> dict[str, str]:
    """The variables by which Node, Python, Go and curl trust these authorities besides the system's."""
    if not ca_file:
        return {}
    context, capath = ssl.create_default_context(), ssl.get_default_verify_paths().capath
    for path in Path(capath).glob("*.[0-9]") if capath else ():  # `get_ca_certs` omits these until used, say its docs
        with suppress(OSError):
            context.load_verify_locations(path)
    system = b"".join(map(str.encode, map(ssl.DER_cert_to_PEM_cert, context.get_ca_certs(True))))
    (bundle := folder / "authorities.pem").write_bytes(system + tls.as_pem(tls.read_certificates(ca_file)))
    return dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"), str(bundle))


async def call_tool(servers: ToolServers, gate: Gate, action: Action) -> StepResult:
    """Takes a `call` step. The tool stands in for its element, so that the fence reads its name as a label."""
    server, name = action.options["server"], action.options["tool"]
    tool = await servers.tool(server, name)
    traits = ("reads",) if tool.read_only else ("destroys",) if tool.destructive else ()
    result = StepResult(Element(role="tool", name=path_words(name), sections=(server,), traits=traits))
    context = StepContext(action, result.element)
    if (admission := await gate.admit(context)).rehearsed:
        return replace(result, rehearsed=admission.rehearsed)
    writes = action.effect is not Effect.READ and (bool(action.effect) or not tool.read_only)
    facts = Facts(context, Observation(), gate.fence.lexicon, may_write=writes)
    timeout = _timeout(action, servers.server(server))
    try:
        answer = await servers.call(server, name, json.loads(action.values[0]) if action.values else {}, timeout)
    except BaseException as caught:
        if not isinstance(caught, Exception):
            stopped = judge(replace(facts, cut_short=Code.INTERRUPTED, delivered=Delivered.UNKNOWN))
            return replace(stopped.added_to(result), observation=None, failure=caught)
        is_late = isinstance(caught, TimeoutError)
        problem = f"did not answer within {timeout:g}s." if is_late else f"failed: {_cause(caught)}"
        facts = replace(facts, tool_failure=f"{name} of {server} {problem}", delivered=Delivered.UNKNOWN)
    else:
        result = replace(result, value=_text_of(answer))
        facts = replace(
            facts, tool_failure=_problem(action, f"{name} of {server}", result.value, is_error=answer.is_error)
        )
    verdict = judge(facts)
    return replace(verdict.added_to(result), observation=None, failure=verdict.error)


def _timeout(action: Action, server: Server) -> float:
    """The step's own time-out replaces the server's. One that was raised for all steps can only lengthen it."""
    if "timeout" in action.options:
        return action.timeout
    return max(server.timeout, action.timeout) if action.timeout > STEP_TIMEOUT else server.timeout


def _text_of(answer: Any) -> str:
    """Text may also come as an embedded resource, and structured content may be any JSON value.

    See https://modelcontextprotocol.io/specification/2026-07-28/server/tools#tool-result.
    """
    parts = (part.resource if part.type == "resource" else part for part in answer.content)
    text, data = "\n".join(part.text for part in parts if hasattr(part, "text")), answer.structured_content
    if text or data is None:
        return text
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def _problem(action: Action, what: str, text: str, *, is_error: bool) -> str:
    if is_error or len(text) > MOST_TEXT:
        return f'{what} {"failed" if is_error else "said too much"}: "{shorten(text, 400)}"'
    unmet = (check for check in action.checks if not check.text or check.text.is_in(text) == check.gone)
    return next((f'Expected {check}, but {what} said "{shorten(text, 400)}".' for check in unmet), "")


async def list_tools(name: str, server: Server) -> list[RemoteTool]:
    servers = ToolServers({name: server})
    try:
        return await servers.tools(name)
    finally:
        await servers.close()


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


def _cause(failure: BaseException) -> str:
    while isinstance(failure, BaseExceptionGroup):
        failure = failure.exceptions[0]
    return str(failure) or type(failure).__name__
