"""The arguments of a <call>: a JSON object whose texts are templates. No value can change its shape."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.grammar import MAX_DEPTH


def parse(written: str) -> dict[str, Any]:
    try:
        parsed = json.loads(written or "{}")
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        hint = """Write them like {"order": "{{ order }}"}, with each expression inside quotes."""
        raise RefrainError(Code.INVALID_INPUT, "The arguments are not a JSON object.", hint)
    return parsed


def mapped(written: str, change: Callable[[str], object]) -> str:
    """Applies `change` to each string in the JSON object, except to its keys."""

    def walk(value: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise RefrainError(Code.INVALID_INPUT, f"The arguments are over {MAX_DEPTH} deep.", "Flatten them.")
        if isinstance(value, dict):
            return {key: walk(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [walk(item, depth + 1) for item in value]
        return change(value) if isinstance(value, str) else value

    return json.dumps(walk(parse(written), 0), ensure_ascii=False)


def render(written: str, values: template.Values) -> str:
    """Puts the values in. A string that is one expression for a number or a boolean becomes that number or boolean."""

    def value_of(text: str) -> object:
        parts = template.split(text)
        value = template.value_of(parts[0], values) if len(parts) == 1 and not isinstance(parts[0], str) else None
        return value if isinstance(value, int | float) else template.render(text, values)

    return mapped(written, value_of)
