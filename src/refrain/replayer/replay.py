"""One replay from start to end: plan, browser, steps, and a clean stop on a signal."""

from __future__ import annotations

import asyncio
import signal
from contextlib import suppress
from typing import Any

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


def replay(inputs: Inputs) -> dict[str, Any]:
    """The run's data. A RefrainError carries it too. Neither holds a secret."""
    result, vault = Result(), Vault()
    try:
        plan = Plan(inputs, vault)
        plan.check()
        asyncio.run(_run(plan, vault, result))
        if inputs.outputs:
            tables.save_outputs(inputs.outputs, _masked(result, vault)["outputs"])
    except (Exception, asyncio.CancelledError, KeyboardInterrupt) as failure:
        stopped = RefrainError(Code.INTERRUPTED, "The replay was stopped by a signal.")
        error = result.conclude(as_refrain_error(failure) if isinstance(failure, Exception) else stopped)
        error.message, error.hint = vault.mask(error.message), vault.mask(error.hint)
        error.data = _masked(result, vault)
        raise error from None
    return _masked(result, vault)


def _masked(result: Result, vault: Vault) -> dict[str, Any]:
    data = result.as_json()
    masked = {name: vault.mask_all(data[name], ("state",)) for name in ("writes", "healed", "outputs", "notes")}
    return data | {name: value for name, value in masked.items() if value != data[name]}


async def _run(plan: Plan, vault: Vault, result: Result) -> None:
    inputs, settings, lexicon = plan.inputs, load_settings(plan.folder), load_lexicon()
    from refrain.surfaces.web.launch import Launch  # Playwright is slow to load, and a bad flow never needs it
    from refrain.surfaces.web.surface import WebSurface

    _stop_on_signals()
    opening = plan.action(plan.steps[0])
    options = opening.options | dict(inputs.browser)
    scratch = make_scratch()
    try:
        launch = Launch(settings, scratch, options, plan.site.origin, inputs.headed, inputs.cdp)
        surface = await WebSurface.start(launch, reuse_tab=not opening.values[0].startswith("http"))
        try:
            hooks = Hooks(approve_all) if inputs.allow_irreversible else Hooks()
            actor = Actor(surface, lexicon, vault, settings.reads, hooks, recording=False)
            await Interpreter(plan, actor, result, may_be_signed_in=bool(inputs.cdp or options.get("profile"))).run()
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
