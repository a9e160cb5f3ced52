"""Dataclasses to and from plain JSON values. Fields at their default are left out, and unknown keys are ignored."""

from __future__ import annotations

import dataclasses
import enum
import functools
import types
import typing
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def dump(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        kept = (field.name for field in dataclasses.fields(value) if getattr(value, field.name) != field.default)
        return {name: dump(getattr(value, name)) for name in kept}
    if isinstance(value, tuple | list):
        return [dump(item) for item in value]
    if isinstance(value, dict):
        return {key: dump(item) for key, item in value.items()}
    return value


def load(kind: type[T], data: Any) -> T:
    return typing.cast(T, _loader(typing.cast(Any, kind))(data))


@functools.cache
def _loader(kind: Any) -> Callable[[Any], Any]:
    if dataclasses.is_dataclass(kind):
        build: Any = kind
        fields = {name: _loader(hint) for name, hint in typing.get_type_hints(kind).items()}
        return lambda data: build(**{key: fields[key](value) for key, value in data.items() if key in fields})
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is tuple:
        item = _loader(arguments[0])
        return lambda data: tuple(map(item, data))
    if origin is types.UnionType:
        present = _loader(arguments[0])
        return lambda data: None if data is None else present(data)
    if isinstance(kind, enum.EnumType):
        return kind
    return lambda data: data
