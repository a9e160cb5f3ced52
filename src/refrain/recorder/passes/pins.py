"""Pins a parameter to its recorded value where the flow would not follow another. A replay then refuses any other."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from refrain.flow import template
from refrain.flow.model import Flow, Param, Step
from refrain.flow.parameterise import is_short, whole_words
from refrain.flow.params import only_choice
from refrain.flow.verbs import Kind
from refrain.flow.writer import step_line

_UNPIN = "Then remove this parameter's choices."


def pin_params(flow: Flow, given: Mapping[str, str], notes: list[str]) -> Flow:
    """`given` has the values of --set."""
    declared, params = {param.name: param for param in flow.params}, []
    for name, value in given.items():
        param, reference = declared.pop(name, None), template.reference(name)
        if param is None:
            why = f"No step has the value of --set {name}. Write {reference} where it belongs. {_UNPIN}"
            value = "" if "[secret:" in value else value  # a flow holds no secret, so it then takes no value at all
            param = Param(name, default=template.escape(value))
        elif step := next((step for step in flow.steps() if _may_hold(step, value)), None):
            why = f'If "{value}" in {step_line(step)} stands for this parameter, write {reference} there. {_UNPIN}'
        else:
            params.append(param)
            continue
        params.append(replace(param, choices=only_choice(value), description=why))
        notes.append(f'"{name}" takes only its recorded value. {why}')
    return replace(flow, params=(*params, *declared.values()))


def _may_hold(step: Step, value: str) -> bool:
    """A short value may be in an address or a row by chance, so it was not replaced there."""
    if not (value.strip() and is_short(value)):
        return False
    texts = [re.sub(r"^\w+://[^/]*", "", url) for url in step.values if step.value_kind is Kind.URL]
    texts += [step.target.row] if step.target else []
    literals = (part for text in texts for part in template.split(text) if isinstance(part, str))
    return any(re.search(whole_words(value), text) for text in literals)
