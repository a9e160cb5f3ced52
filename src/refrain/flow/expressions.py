"""The sandbox that expressions run in, and the filters that Refrain adds to Jinja's."""

from __future__ import annotations

import datetime
import warnings
from typing import Any

from jinja2 import StrictUndefined, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from refrain.flow import dates
from refrain.flow.params import TODAY, number


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or not (isinstance(left, int | float) and isinstance(right, int | float)):
            raise TypeError("only numbers can be multiplied, and ** is not offered")
        return left * right


def _between(text: object, before: str, after: str = "") -> str:
    """Cuts a value out of a sentence."""
    _, opened, rest = str(text).partition(before) if before else ("", "", str(text))
    value, closed, _ = rest.partition(after) if after else (rest, "", "")
    if opened != before or closed != after or not value.strip():
        raise ValueError(f'"{text}" has nothing between "{before}" and "{after}"')
    return value.strip()


@pass_context
def _date(context: Context, value: object, pattern: str = "") -> object:
    day = dates.day(str(value), context.get(TODAY) or datetime.date.today())
    return dates.format_day(day, pattern) if pattern else day


def _totp(seed: object) -> str:
    """The code that an authenticator app would show now, from its key or its otpauth:// address."""
    import pyotp

    try:
        text = str(seed).strip()
        with warnings.catch_warnings(action="ignore"):  # that the key is short, which is the site's choice
            generator: Any = pyotp.parse_uri(text) if text.startswith("otpauth:") else pyotp.TOTP("".join(text.split()))
            return str(generator.now())
    except (ValueError, AttributeError):
        raise ValueError("it is neither a base32 key nor an otpauth://totp address") from None


ENVIRONMENT = _Sandbox(undefined=StrictUndefined)
ENVIRONMENT.globals.clear()
ENVIRONMENT.filters |= {
    "between": _between,
    "date": _date,
    "totp": _totp,
    # Jinja's own give 0 for what they cannot read, which would then be typed or compared.
    "float": lambda value: float(number(str(value))),
    "int": lambda value: int(number(str(value))),
}
