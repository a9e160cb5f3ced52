"""Converts dataclasses to and from plain JSON. Fields at their default are left out, and unknown keys are ignored."""

from __future__ import annotations

import dataclasses
import enum
import functools
import types
import typing
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def stored_as(key: str) -> dict[str, str]:
    """Metadata for a field whose key in a stored format is not its name."""
    return {"key": key}


def dump(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        kept = (field for field in dataclasses.fields(value) if getattr(value, field.name) != field.default)
        return {_key(field): dump(getattr(value, field.name)) for field in kept}
    if isinstance(value, tuple | list):
        return [dump(item) for item in value]
    if isinstance(value, dict):
        return {key: dump(item) for key, item in value.items()}
    return value


def load(kind: type[T], data: Any) -> T:
    return typing.cast(T, _loader(typing.cast(Any, kind))(data))


def _key(field: dataclasses.Field[Any]) -> str:
    return str(field.metadata.get("key", field.name))


@functools.cache
def _loader(kind: Any) -> Callable[[Any], Any]:
    if dataclasses.is_dataclass(kind):
        build: Any = kind
        hints = typing.get_type_hints(kind)
        fields = [(_key(field), field.name, _loader(hints[field.name])) for field in dataclasses.fields(kind)]
        return lambda data: build(**{name: read(data[key]) for key, name, read in fields if key in data})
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
