"""Refuses the settings of a browser that a run could not apply."""

from __future__ import annotations

from refrain.errors import Code, RefrainError
from refrain.replayer.prepare.inputs import Inputs
from refrain.replayer.prepare.program import Program


def check_browser_options(program: Program, inputs: Inputs) -> None:
    if not (opening := program.opening):
        # The time zone also says which day `today` is.
        given = {"headed": inputs.headed, "cdp": inputs.cdp, **inputs.browser, "timezone": ""}
        # The servers that a flow calls are given the authorities too.
        calls = any(each.step.verb == "call" for each in program.steps)
        given |= {name: True for name in inputs.tls.options if not (calls and name == "ca-file")}
        if name := next(filter(given.get, given), ""):
            flag = "http-credentials" if name.startswith("http-") else name
            raise RefrainError(Code.INVALID_INPUT, "This flow opens no browser.", f"Leave out --{flag}.")
    elif inputs.cdp and (name := next(iter(opening.step.options), "")):
        message = f'--cdp uses the browser as it is, so the "{name}" of <open> cannot apply.'
        hint = "Leave out --cdp, or start that browser with this setting and remove the attribute."
        raise program.located(RefrainError(Code.INVALID_INPUT, message, hint), opening)
