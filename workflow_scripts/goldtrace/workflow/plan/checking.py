"""Hold plain data to a settings dataclass, with errors that name the key and the remedy."""

import dataclasses
import typing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from goldtrace.errors import InputError, nearest

T = TypeVar("T")


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Say where it was, if the block meets wrong input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check(model: type[T], data: Any, origin: str, place: str = "") -> T:
    """`data` as a checked `model`. `origin` names its file, and `place` its key there."""
    try:
        with blaming(origin):
            return TypeAdapter(model).validate_python(_prepared(model, data, place))
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in (place, *first["loc"]) if part != "")
        if first["type"] == "missing":
            raise InputError(f"{origin}: '{key}' is missing; add it") from None
        demand = first["msg"].replace("Input should", "it should", 1).removeprefix("Value error, ")
        if first["type"].startswith("date_"):
            demand = "it should be a date, written as 2025-01-31"
        raise InputError(f"{origin}: '{key}' is {first['input']!r:.60}, but {demand}") from None


def as_plain(settings: Any) -> Any:
    """Checked settings as JSON values."""
    return TypeAdapter(type(settings)).dump_python(settings, mode="json")


def _prepared(hint: Any, data: Any, place: str) -> Any:
    """Refuse unknown keys; read an empty section as its defaults, and a lone value as a list of one."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (Annotated, UnionType, typing.Union):
        return None if data is None and NoneType in arguments else _prepared(arguments[0], data, place)
    if origin is Sequence:
        items = data if isinstance(data, list | tuple) else [] if data is None else [data]
        return [_prepared(arguments[0], item, f"{place}.{at}") for at, item in enumerate(items)]
    if origin is not Mapping and not dataclasses.is_dataclass(hint):
        if isinstance(data, bool) and hint in (int, float):
            raise InputError(f"'{place}' is {data}, but it should be a number")
        return data
    if not isinstance(data, Mapping | None):
        raise InputError(f"'{place}' is {data!r:.60}, but it should be keys with values")
    prefix, entries = f"{place}." if place else "", {str(key): value for key, value in (data or {}).items()}
    if origin is Mapping:
        return {key: _prepared(arguments[1], value, prefix + key) for key, value in entries.items()}
    hints = typing.get_type_hints(hint, include_extras=True)
    for key in entries:
        if key not in hints:
            raise InputError(f"unknown key '{prefix}{key}'; {_suggestion(key, hints, prefix)}")
    return {key: _prepared(hints[key], value, prefix + key) for key, value in entries.items()}


def _suggestion(key: str, hints: Mapping[str, Any], prefix: str) -> str:
    """The nearest key here, or one level down for a key that was written outside its section."""
    if not hints:
        return f"'{prefix.rstrip('.')}' takes no settings"
    homes = {
        field.name: f"{section}.{field.name}"
        for section, hint in hints.items()
        if dataclasses.is_dataclass(hint)
        for field in dataclasses.fields(hint)
    }
    return nearest(key, hints, elsewhere=homes)
