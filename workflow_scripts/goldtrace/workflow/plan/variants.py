"""Spell out `ablations` and `sweeps` as arms, each of which varies another."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from goldtrace.errors import InputError, nearest
from goldtrace.io.ids import stable_id
from goldtrace.workflow.plan.arms import MAX_NAME_LENGTH, VARIES, Defined, checked_arm
from goldtrace.workflow.plan.config import Config

Changes = Iterator[tuple[str, dict[str, Any]]]
"""A label, and the settings that differ."""

_HASH_LENGTH = 6


def with_variants(config: Config, origin: str) -> Config:
    """The config with an arm for each switch and value, and with `compare.variants` filled in."""
    arms = {name: dict(settings) for name, settings in config.arms.items()}
    for name, varied in config.compare.variants.items():
        if name not in arms:
            raise InputError(f"{origin}: unknown arm '{name}' in compare.variants; {nearest(name, arms)}")
        arms[name].setdefault(VARIES, varied)
    changes = [
        *((arm, list(_flipped(arm, keys, arms, origin))) for arm, keys in config.ablations.items()),
        *((arm, list(_swept(arm, values, arms, origin))) for arm, values in config.sweeps.items()),
    ]
    made: dict[str, dict[str, Any]] = {}
    for arm, found in changes:
        arms.setdefault(arm, {})
        for label, change in found:
            name, variant = _name(arm, label), {VARIES: arm, **change}
            # A frozen plan holds the arms that the same lines made when it was frozen.
            is_taken = name in arms and name not in config.compare.variants
            if is_taken or made.setdefault(name, variant) != variant:
                raise InputError(f"{origin}: two arms would be called '{name}'; give one another name")
    arms |= made
    variants = {name: str(settings[VARIES]) for name, settings in arms.items() if VARIES in settings}
    return replace(config, arms=arms, compare=replace(config.compare, variants=variants))


def _flipped(arm: str, keys: Sequence[str], arms: Defined, origin: str) -> Changes:
    own = checked_arm(arm, arms, origin).settings
    switches = [key for key, value in own.items() if isinstance(value, bool)]
    if not (keys or switches):
        raise InputError(f"{origin}: arm '{arm}' has no switch to flip; name settings in ablations.{arm}")
    for key in keys or switches:
        if key not in own:
            raise InputError(f"{origin}: unknown setting '{key}' in ablations.{arm}; {nearest(key, own)}")
        if key in switches:
            yield f"{'no' if own[key] else 'with'}_{key}", {key: not own[key]}
        elif own[key] and isinstance(own[key], int | float | list):
            nothing = type(own[key])()
            checked_arm(arm, arms, origin, {key: nothing}, f"ablations.{arm}")
            yield f"no_{key}", {key: nothing}
        else:
            raise InputError(
                f"{origin}: '{key}' in ablations.{arm} cannot be switched off, as it is {own[key]!r:.60}; "
                f"list values for it in sweeps.{arm}"
            )


def _swept(arm: str, sweep: Mapping[str, Any], arms: Defined, origin: str) -> Changes:
    own = checked_arm(arm, arms, origin)
    if not sweep:
        raise InputError(f"{origin}: 'sweeps.{arm}' is empty; write `setting: [value, value]` under it")
    for key, given in sweep.items():
        if given in (None, [], {}):
            raise InputError(f"{origin}: 'sweeps.{arm}.{key}' lists no value; add some")
        is_named = isinstance(given, Mapping)
        listed = given.values() if is_named else given if isinstance(given, list | tuple) else [given]
        tried = [checked_arm(arm, arms, origin, {key: value}, f"sweeps.{arm}") for value in listed]
        # Labels come from checked values, so `0.50` and `.5` name one arm, whoever parsed the YAML.
        values = [one.settings.get(key, value) for one, value in zip(tried, listed, strict=True)]
        labels = map(str, given) if is_named else (f"{key}_{label}" for label in _labels(values))
        for label, value, one in zip(labels, values, tried, strict=True):
            if one != own:
                yield label, {key: value}


def _labels(values: Sequence[Any]) -> list[str]:
    """Each value in brief, with a hash where that would not tell it from another."""
    briefs = [_safe(_brief(value)) for value in values]
    return [
        f"{brief}_{stable_id(repr(value))[:_HASH_LENGTH]}"
        if any(
            other != value and brief.lower() == its.lower() for other, its in zip(values, briefs, strict=True)
        )
        else brief
        for value, brief in zip(values, briefs, strict=True)
    ]


def _brief(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(_brief, value)) or "none"
    if isinstance(value, str):
        # Of a path or a hub name, the last part, less an extension but not a version such as `v1.5`.
        return re.sub(r"(?<=.)\.[A-Za-z]\w*$", "", PurePosixPath(value).name) or "empty"
    return str(value).lower().removesuffix(".0")


def _safe(label: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.+-]+", "_", label)


def _name(arm: str, label: str) -> str:
    name = f"{arm}.{_safe(label)}"
    if len(name) <= MAX_NAME_LENGTH:
        return name
    return f"{name[: MAX_NAME_LENGTH - _HASH_LENGTH - 1]}_{stable_id(name)[:_HASH_LENGTH]}"
