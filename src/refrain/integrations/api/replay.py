"""`refrain.replay`. A run has a thread and an event loop of its own, so the caller's loop and signals stay its own."""

from __future__ import annotations

import asyncio
import math
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from refrain.durations import seconds, seconds_or_zero
from refrain.errors import Code, RefrainError, did_you_mean
from refrain.integrations.api.errors import flags_as_keywords
from refrain.integrations.api.notices import teller
from refrain.integrations.values import Value, environment_with, path_of, texts_of
from refrain.replayer.prepare.inputs import Inputs
from refrain.replayer.records.record import Data
from refrain.replayer.replay import replay as replay_run
from refrain.replayer.run import Run
from refrain.session.hosts.loop_thread import LoopThread
from refrain.settings import STEP_TIMEOUT
from refrain.tls import ClientCert, Tls

if TYPE_CHECKING:
    from playwright import async_api, sync_api

__tracebackhide__ = True  # pytest prints the arguments of a frame, and here they hold secrets


class Options(TypedDict, total=False):
    secrets: Mapping[str, str]
    base_url: str
    batch: str
    outputs: str | os.PathLike[str]
    timeout: float
    max_time: float
    retry_for: float
    rate: str
    allow_irreversible: bool
    dry_run: bool
    strict: bool
    require_promoted: bool
    headed: bool
    profile: str
    ca_file: str | os.PathLike[str]
    client_cert: str | os.PathLike[str]
    client_key: str | os.PathLike[str]
    ignore_https_errors: bool
    notify: str | Sequence[str]
    notify_on: str


_KINDS = {"base_url": str, "batch": str, "profile": str, "notify_on": str, "rate": str} | dict.fromkeys(
    ("dry_run", "strict", "require_promoted", "headed", "ignore_https_errors"), bool
)


@dataclass(frozen=True, kw_only=True)
class Result:
    """A run that did its job. The fields are those of `refrain replay --json`."""

    run: str
    outputs: dict[str, Any]
    writes: list[dict[str, Any]]
    healed: list[dict[str, Any]]
    notes: list[str]
    steps: list[dict[str, Any]] = field(repr=False)
    notices: list[dict[str, Any]] = field(default_factory=list)
    skipped: str = ""  # why a <skip> ended it
    # Of a loop with a key:
    counts: dict[str, int] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list, repr=False)
    results: str = ""


def replay(
    flow: str | os.PathLike[str],
    params: Mapping[str, Value] | None = None,
    *,
    page: sync_api.Page | None = None,
    **options: Unpack[Options],
) -> Result:
    """Runs a flow, in a browser of its own or on a Playwright page. Raises RefrainError unless the job happened."""
    with flags_as_keywords():
        tell = teller(flow, options)
        try:
            data = _run_and_wait(new_run(flow, params, options), page)
        except RefrainError as error:
            tell(error)
            raise
        tell(data)
        return _result(data)


def _run_and_wait(run: Run, page: sync_api.Page | None) -> Data:
    if page is None:
        return _run_aside_and_wait(run)
    from refrain.surfaces.web.sync_page import in_loop_of

    return in_loop_of(page, lambda borrowed: _run_to_end(run, borrowed))


def _run_aside_and_wait(run: Run) -> Data:
    side = LoopThread()
    future = side.last(_run_to_end(run))
    try:
        while not future.done():  # Ctrl-C breaks into a wait for a lock only on POSIX (Python's docs of `Lock.acquire`)
            wait([future], timeout=0.1)
        return future.result()
    except BaseException as interruption:
        if not future.done():  # Ctrl-C, or an exception from one of the caller's signal handlers
            _stop(side, run)
            wait([future])
            _tell(interruption, run, future)
        raise


async def replay_async(
    flow: str | os.PathLike[str],
    params: Mapping[str, Value] | None = None,
    *,
    page: async_api.Page | None = None,
    **options: Unpack[Options],
) -> Result:
    """Does what `replay` does. Cancelling it stops the run, and a write that has begun gets a moment to finish."""
    with flags_as_keywords():
        if not (options.get("notify") or options.get("notify_on")):  # with no thread, nothing is awaited after the run
            return _result(await _run(new_run(flow, params, options), page))
        tell = await asyncio.to_thread(teller, flow, options)
        try:
            data = await _run(new_run(flow, params, options), page)
        except RefrainError as error:
            await asyncio.to_thread(tell, error)
            raise
        await asyncio.to_thread(tell, data)
        return _result(data)


async def _run(run: Run, page: async_api.Page | None) -> Data:
    if page is None:
        return await run_aside(run)
    from refrain.surfaces.web.borrowed import checked

    return await _run_to_end(run, checked(page))


def new_run(flow: str | os.PathLike[str], params: Mapping[str, object] | None, options: Options) -> Run:
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        hint = f"{did_you_mean(unknown[0], Options.__optional_keys__)} A flow's parameters go in one dict."
        raise RefrainError(Code.INVALID_INPUT, f'"{unknown[0]}" is not an option of replay.', hint)
    for name, kind in _KINDS.items():
        if (value := dict(options).get(name)) is not None and not isinstance(value, kind):
            raise RefrainError(Code.INVALID_INPUT, f"`{name}` is a {type(value).__name__}.", f"Give a {kind.__name__}.")
    inputs = Inputs(
        path_of(flow),
        Path.cwd(),
        environment_with(options.get("secrets")),
        texts_of(params),
        base_url=options.get("base_url") or "",
        timeout=seconds(str(options.get("timeout", STEP_TIMEOUT))),
        max_time=seconds(str(options["max_time"])) if "max_time" in options else math.inf,
        retry_for=seconds_or_zero(str(options["retry_for"])) if "retry_for" in options else None,
        rates=(options["rate"],) if options.get("rate") else (),
        allow_irreversible=options.get("allow_irreversible") is True,  # the text "false" is no approval
        dry_run=options.get("dry_run", False),
        strict=options.get("strict", False),
        require_promoted=options.get("require_promoted", False),
        headed=options.get("headed", False),
        browser={"profile": options["profile"]} if options.get("profile") else {},
        outputs=_outputs(options),
        tls=_tls(options),
        batch=options.get("batch") or "",
    )
    return Run(inputs)


def _outputs(options: Options) -> Path | None:
    if (given := options.get("outputs")) is None:
        return None
    if not isinstance(given, str | os.PathLike):
        raise RefrainError(Code.INVALID_INPUT, f"`outputs` is a {type(given).__name__}.", "Give the path of a file.")
    return Path(os.fsdecode(given)).absolute()


def _tls(options: Options) -> Tls:
    given = (options.get("ca_file"), options.get("client_cert"), options.get("client_key"))
    ca_file, cert, key = (path_of(each).absolute() if each else None for each in given)
    if key and not cert:
        raise RefrainError(Code.INVALID_INPUT, "`client_key` has no effect alone.", "Give `client_cert` too.")
    return Tls(ca_file, (ClientCert(cert, key),) if cert else (), options.get("ignore_https_errors") is True)


async def run_aside(run: Run) -> Data:
    """Awaits the run, which goes on in a thread of its own."""
    side = LoopThread()
    future = side.last(_run_to_end(run))
    ended = asyncio.wrap_future(future)
    ended.add_done_callback(lambda _: ended.exception())  # a caller that was cancelled never asks for it
    try:
        return await asyncio.shield(ended)
    except asyncio.CancelledError as cancellation:
        _stop(side, run)
        await asyncio.wait([ended])
        _tell(cancellation, run, future)
        raise


async def _run_to_end(run: Run, page: async_api.Page | None = None) -> Data:
    try:
        if page is not None:
            from refrain.integrations.api.guest import Guest

            run.resources = Guest(run, page)
        await replay_run(run, signals=False)
        return run.record.finished()
    except Exception as failure:
        raise run.record.failed(failure).with_traceback(None) from None  # its frames hold what was typed
    except asyncio.CancelledError as cancellation:
        run.record.failed(cancellation)
        raise


def _stop(side: LoopThread, run: Run) -> None:
    with suppress(RuntimeError):  # it has just ended by itself
        side.loop.call_soon_threadsafe(run.stopper.cancel)


def _tell(interruption: BaseException, run: Run, future: Future[Data]) -> None:
    how = f"was stopped after {len(run.result.writes)} write(s)" if future.exception() else "had finished"
    interruption.add_note(f"The run {run.result.run} {how}; `refrain report {run.result.run}` tells of it.")


def _result(data: Data) -> Result:
    return Result(**{each.name: data[each.name] for each in fields(Result) if each.name in data})
