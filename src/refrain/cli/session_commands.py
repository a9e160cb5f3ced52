"""Answers the `browser` and `desktop` commands, both inside a session's daemon and when there is no daemon."""

from __future__ import annotations

import asyncio
import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TextIO

from refrain import log
from refrain.cli import DAEMON_MODULE, command_batch, commands, render, stepping
from refrain.cli.parsing import Help, Parser, wants_json
from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.session import PIPED
from refrain.session.commands import SHELL_COMMANDS, Command
from refrain.session.directory import SessionDir
from refrain.session.hosts import client, daemon
from refrain.session.hosts.host import SessionHost
from refrain.session.hosts.spawn import start_and_send
from refrain.session.options import timeout_of
from refrain.session.snapshot import apps

PARSER = Parser(
    "browser",
    "Do a job in a browser, one command a step. It is always recorded, and `close` writes the flow.\n\n"
    'A TARGET is a ref from a snapshot (@e12), CSS, xpath=..., text=..., label=... or role=button[name="Save"].',
    SHELL_COMMANDS["browser"],
)
DESKTOP_PARSER = Parser(
    "desktop",
    "Do a job in an application, one command a step. It is always recorded, and `close` writes the flow.\n\n"
    'A TARGET is a ref from a snapshot (@e12), text=..., label=... or role=button[name="Save"].',
    SHELL_COMMANDS["desktop"],
)


def _parsed(argv: list[str], folder: Path, environment: Mapping[str, str]) -> Command:
    if argv[:1] == [client.DESKTOP]:
        return DESKTOP_PARSER.parse(argv[1:], folder, environment)
    return PARSER.parse(argv, folder, environment)


def _commands_of(batch: Command) -> list[Command]:
    return command_batch.commands_of(batch, DESKTOP_PARSER if batch.surface == "desktop" else PARSER)


async def answer(host: SessionHost, request: daemon.Invocation) -> render.Reply:
    """Answers one command line in a session's daemon. The trace goes back with the reply, as the client prints both."""
    trace = io.StringIO()
    status, output, errors = await _answer(host, request, trace)
    return status, output, trace.getvalue() + errors


async def _answer(host: SessionHost, request: daemon.Invocation, trace: TextIO) -> render.Reply:
    argv, folder, environment = request.argv, request.folder, request.environment
    as_json, is_replay = wants_json(argv), argv[:1] == [client.REPLAY]
    try:
        command = (
            commands.PARSER.parse(argv[1:], folder, environment) if is_replay else _parsed(argv, folder, environment)
        )
        if command.name == "batch":
            return await _answer_batch(host, command, request, trace)
        with log.tracing(environment, folder, verbose=command.flag("verbose"), stream=trace):
            if is_replay:
                from refrain.cli.options import inputs_of  # which loads much of the replayer

                data = await host.hand_over(inputs_of(command), command.texts("break_at"))
            else:
                data = await host.execute(command)
        if command.flag("quiet") and not as_json:
            return 0, "", ""
        return render.success(data, _lines, as_json=as_json)
    except Help as text:
        return 0, f"{text}\n", ""
    except Exception as failure:
        error = as_refrain_error(failure)
        error.message = host.vault.mask(error.message)
        return render.failure(error, as_json=as_json)
    finally:
        if client.opens(argv, environment.get(PIPED, "")) and not host.session:
            host.ended = True  # the daemon was started for an `open` that failed


async def _answer_batch(host: SessionHost, batch: Command, request: daemon.Invocation, trace: TextIO) -> render.Reply:
    async def execute(command: Command) -> render.Data:
        if request.has_left() or host.ended:
            raise RefrainError(Code.INTERRUPTED, "The session has ended, or the caller has left.", "See `status`.")
        with log.tracing(command.environment, command.folder, verbose=command.flag("verbose"), stream=trace):
            return await host.execute(command)

    outcome = await command_batch.run(_commands_of(batch), execute)
    return outcome.reply(await host.unlisted_page(), _lines, as_json=batch.flag("json"))


def _lines(data: render.Data) -> tuple[list[str], list[str]]:
    by_key = {"run": render.replay_lines, "took": stepping.step_lines, "variables": stepping.variable_lines}
    return next((lines for key, lines in by_key.items() if key in data), render.session_lines)(data)


def without_daemon(argv: list[str], piped: str, problem: BaseException | None) -> tuple[int, bytes, bytes]:
    """Answers a command that reached no daemon. `problem` is the error met in trying, if any."""
    as_json = wants_json(argv)
    try:
        if problem:
            raise problem
        command, name = _parsed(argv, Path.cwd(), os.environ | {PIPED: piped}), client.session_name(argv)
        if (_commands_of(command)[0] if command.name == "batch" else command).name == "open":
            return start_and_send(name, argv, DAEMON_MODULE, piped)
        data = (
            asyncio.run(apps(timeout_of(command)))
            if command.name == "apps"
            else SessionDir(name).without_daemon(command)
        )
        reply = render.success(data, render.session_lines, as_json=as_json)
    except Help as text:
        reply = 0, f"{text}\n", ""
    except client.Lost:
        reply = render.failure(_lost(), as_json=as_json)
    except KeyboardInterrupt:
        reply = 130, "", ""
    except Exception as failure:
        reply = render.failure(as_refrain_error(failure), as_json=as_json)
    return render.encoded(reply)


def hand_over(argv: list[str]) -> render.Reply:
    """Runs `refrain replay` with --hand-over or --break-at in the session's daemon."""
    name, marked = client.session_name(argv), [client.REPLAY, *argv]
    try:
        try:
            status, output, errors = client.send(name, marked)
        except client.Unreachable:
            status, output, errors = start_and_send(name, marked, DAEMON_MODULE)
    except client.Lost:
        raise _lost() from None
    return status, output.decode(), errors.decode()


def _lost() -> RefrainError:
    message = "The session's process died during this command, which may or may not have taken effect."
    hint = "Look at the site. `browser close` keeps the steps that were finished as a draft."
    return RefrainError(Code.IN_DOUBT, message, hint, delivered=Delivered.UNKNOWN)
