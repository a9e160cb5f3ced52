"""One replay from start to end: plan, browser, steps, and a clean stop on a signal."""

from __future__ import annotations

import asyncio
import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from refrain.acting import tables
from refrain.acting.actor import Actor, Hooks
from refrain.acting.fence import approve_all
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.lexicon import load_lexicon
from refrain.replayer.inputs import Inputs
from refrain.replayer.interpreter import Interpreter
from refrain.replayer.plan import Plan
from refrain.replayer.result import Result
from refrain.settings import load_settings
from refrain.surfaces.scratch import make_scratch, remove_scratch
from refrain.vault import Vault

if TYPE_CHECKING:
    from refrain.surfaces.web.surface import WebSurface


class Run:
    """A checked plan, and what has come of it so far. Neither its data nor its errors hold a secret."""

    def __init__(self, inputs: Inputs, vault: Vault) -> None:
        self.inputs, self.vault, self.result = inputs, vault, Result()
        try:
            self.plan = Plan(inputs, vault)
            self.plan.check()
            self.settings, self.lexicon = load_settings(self.plan.folder), load_lexicon()
        except Exception as failure:
            raise self.failed(failure) from None

    async def start(self, scratch: Path) -> tuple[WebSurface, Interpreter]:
        from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad flow never needs it
        from refrain.surfaces.web.surface import WebSurface

        inputs, plan = self.inputs, self.plan
        opening = plan.action(plan.steps[0])
        options = opening.options | dict(inputs.browser)
        launch = Launch(self.settings, scratch, options, plan.site.origin, inputs.headed, inputs.cdp)
        surface = await WebSurface.start(launch, reuse_tab=not opening.values[0].startswith("http"))
        hooks = Hooks(approve_all) if inputs.allow_irreversible else Hooks()
        actor = Actor(
            surface, self.lexicon, self.vault, self.settings.reads, hooks, recording=False, strict=inputs.strict
        )
        return surface, Interpreter(
            plan, actor, self.result, may_be_signed_in=bool(inputs.cdp or options.get("profile"))
        )

    def finished(self) -> dict[str, Any]:
        data = self._data()
        if self.inputs.outputs:
            tables.save_outputs(self.inputs.outputs, data["outputs"])
        return data

    def failed(self, failure: BaseException) -> RefrainError:
        stopped = RefrainError(Code.INTERRUPTED, "The replay was stopped by a signal.")
        error = self.result.conclude(as_refrain_error(failure) if isinstance(failure, Exception) else stopped)
        error.message, error.hint = self.vault.mask(error.message), self.vault.mask(error.hint)
        error.data = self._data()
        return error

    def _data(self) -> dict[str, Any]:
        if self.result.heals:
            from refrain.replayer.proposal import propose

            with suppress(OSError):  # the job is done, with or without a proposal
                self.result.diff = propose(self.plan, self.result.heals, self.result.run, self.vault)
        return self.result.as_json(self.vault)


def replay(inputs: Inputs) -> dict[str, Any]:
    """The run's data. A RefrainError carries it too."""
    run = Run(inputs, Vault())
    try:
        asyncio.run(_alone(run))
        return run.finished()
    except (Exception, asyncio.CancelledError, KeyboardInterrupt) as failure:
        raise run.failed(failure) from None


async def _alone(run: Run) -> None:
    _stop_on_signals()
    scratch = make_scratch()
    try:
        surface, interpreter = await run.start(scratch)
        try:
            await interpreter.run()
        finally:
            await surface.close()
    finally:
        remove_scratch(scratch)


def _stop_on_signals() -> None:
    task = asyncio.current_task()
    assert task
    with suppress(NotImplementedError, RuntimeError):  # Windows, or not the main thread
        for number in (signal.SIGTERM, signal.SIGHUP) if hasattr(signal, "SIGHUP") else ():
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
