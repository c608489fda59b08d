"""The config's arms, checked and with every setting spelt out."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from goldtrace.arms.catalog import Track, load_arm, ranker_names, track_of
from goldtrace.arms.external.recipes import RECIPES
from goldtrace.errors import InputError, nearest
from goldtrace.workflow.plan.checking import as_plain, check
from goldtrace.workflow.plan.recipes import named_recipe, with_recipe

Defined = Mapping[str, Mapping[str, Any]]

DEFAULT_BASELINE = "bm25"
MAX_NAME_LENGTH = 64
OWN_ANSWERER, ASSISTANT = "own_answerer", "assistant"
VARIES = "varies"
"""An arm with this key takes the settings of the arm that it names, and is compared with that one."""

ARM_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_.+-]{{0,{MAX_NAME_LENGTH - 1}}}")
EXTERNAL_RANKERS = ("python", "command", "process", "mcp", "run_file")
"""Each has a setting of its own name, and an arm that has that setting need not name the ranker."""


class PlannedArm(NamedTuple):
    ranker: str
    settings: dict[str, Any]

    @property
    def fuses(self) -> list[str]:
        return list(self.settings.get("of", []))

    @property
    def track(self) -> Track:
        return track_of(self.ranker)

    @property
    def uses(self) -> list[str]:
        """The arms that it fuses, or as an agent searches with and is seeded by."""
        if self.track != "agent":
            return self.fuses
        seeder = self.settings["seed"] == "ranker" and self.settings["seed_from"]
        return [name for name in (self.settings["search"], seeder) if name]

    @property
    def needs_others(self) -> bool:
        """Whether it fuses arms. To name none means all, unless its ranker has `OF_IS_OPTIONAL`."""
        return bool(self.fuses) or ("of" in self.settings and not load_arm(self.ranker).of_is_optional)


class Lineup(NamedTuple):
    arms: dict[str, PlannedArm]
    """All that must run, which includes any that are only there for another's use."""
    reported: list[str]
    baseline: str


def line_up(defined: Defined, chosen: Sequence[str] | None, baseline: str | None, origin: str) -> Lineup:
    """A run's arms: those `chosen` among the `defined` and the built-in, or with None all the defined."""
    varied = {name: str(settings[VARIES]) for name, settings in defined.items() if VARIES in settings}
    reported = _with_kin(list(defined if chosen is None else chosen), varied)
    if not reported:
        raise InputError(f"no arm is named; choose from {', '.join(ranker_names())}")
    if baseline and baseline not in reported:
        reported.insert(0, baseline)
    arms = {name: checked_arm(name, defined, origin) for name in reported}
    # Variants stay out, or adding a sweep would change a fusion.
    rankers = {name: arm for name, arm in arms.items() if arm.track == "ranker"}
    plain = sorted(name for name, arm in rankers.items() if not arm.needs_others and name not in varied)

    def add_fused(name: str, path: tuple[str, ...]) -> None:
        if name in path:
            raise InputError(
                f"{origin}: arms fuse one another ({' > '.join((*path, name))}); break the circle"
            )
        arm = arms[name] = arms.get(name) or checked_arm(name, defined, origin)
        if arm.needs_others:
            if not (others := list(dict.fromkeys(arm.fuses)) or plain):
                raise InputError(
                    f"arm '{name}' has nothing to fuse; run other arms with it, or set arms.{name}.of"
                )
            arm = arms[name] = checked_arm(name, defined, origin, {"of": others})
        for other in arm.uses:
            add_fused(other, (*path, name))
            if arms[other].track != "ranker":
                raise InputError(f"{origin}: arm '{name}' uses '{other}', which is an agent; name a ranker")

    for name in reported:
        add_fused(name, ())
    if len({name.lower() for name in arms}) < len(arms):
        raise InputError(f"{origin}: two arms' names differ only in case; rename one")
    return Lineup(
        arms, reported, baseline or (DEFAULT_BASELINE if DEFAULT_BASELINE in reported else reported[0])
    )


def checked_arm(
    name: str, defined: Defined, origin: str, changes: Mapping[str, Any] | None = None, place: str = ""
) -> PlannedArm:
    """One arm, checked. `changes` are laid over its settings, and `place` is where the config has them."""
    place = place or f"arms.{name}"
    settings = with_recipe(_inherited(name, defined, origin), origin, place)
    settings = with_recipe(settings | dict(changes or {}), origin, place)
    ranker = str(settings.pop("ranker", None) or _implied_ranker(settings) or name)
    if ranker not in ranker_names():
        if ranker != name:
            raise InputError(
                f"{origin}: unknown ranker '{ranker}' in {place}; {nearest(ranker, ranker_names())}"
            )
        remedy = nearest(name, {*ranker_names(), *RECIPES, *defined} - {name})
        own = f" (for a name of your own, set arms.{name}.ranker, or one of {', '.join(EXTERNAL_RANKERS)})"
        raise InputError(f"unknown arm '{name}'; {remedy}{own if settings else ''}")
    if not ARM_NAME.fullmatch(name):
        raise InputError(
            f"{origin}: arm name '{name}' must serve as a file name; use letters, digits and _.+-"
        )
    module = load_arm(ranker)
    if (presets := module.presets) and (preset := settings.pop("preset", None)):
        if str(preset) not in presets:
            raise InputError(
                f"{origin}: unknown preset '{preset}' in {place}; {nearest(str(preset), presets)}"
            )
        settings = {**presets[preset], **settings}
    if ranker in (*EXTERNAL_RANKERS, ASSISTANT):
        settings = _without_shorthands(settings, origin, place)
    checked = check(module.Settings, settings, origin, place)
    return PlannedArm(ranker, as_plain(checked) if fields(module.Settings) else {})


def _implied_ranker(settings: Mapping[str, Any]) -> str | None:
    if "answers" in settings:
        return ASSISTANT
    return OWN_ANSWERER if "answerer" in settings else external_ranker(settings)


def _inherited(name: str, defined: Defined, origin: str) -> dict[str, Any]:
    own = dict(defined.get(name, {}))
    if VARIES not in own:
        recipe = None if "ranker" in own or _implied_ranker(own) else named_recipe(name)
        return {"recipe": recipe, **own} if recipe else own
    varied = str(own.pop(VARIES))
    if varied not in (known := {*ranker_names(), *RECIPES, *defined}):
        raise InputError(f"{origin}: unknown arm '{varied}' in arms.{name}.varies; {nearest(varied, known)}")
    if VARIES in defined.get(varied, {}):
        raise InputError(f"{origin}: '{name}' varies '{varied}', itself a variant; vary an arm that is none")
    base = with_recipe(_inherited(varied, defined, origin), origin, f"arms.{varied}")
    return {"ranker": _implied_ranker(base) or varied, **base, **own}


def _with_kin(chosen: Sequence[str], varied: Mapping[str, str]) -> list[str]:
    """The chosen arms, each with the arm that it varies, or with all its variants if none is chosen."""
    narrowed = {varied[name] for name in chosen if name in varied}
    names = []
    for name in chosen:
        names += [varied.get(name, name), name]
        if name not in narrowed:
            names += [variant for variant, arm in varied.items() if arm == name]
    return list(dict.fromkeys(names))


def external_ranker(settings: Mapping[str, Any]) -> str | None:
    return next((ranker for ranker in EXTERNAL_RANKERS if ranker in settings), None)


def _without_shorthands(settings: Mapping[str, Any], origin: str, place: str) -> dict[str, Any]:
    """An external arm's settings in full. A command may be one line, and `index` or `status` a command."""
    spelt = dict(settings)
    try:
        for key in {"command", "process", "mcp", "version"} & spelt.keys():
            spelt[key] = _words(spelt[key])
        for key in {"index", "status"} & spelt.keys():
            call = {"command": spelt[key]} if isinstance(spelt[key], str | list) else spelt[key]
            if isinstance(call, Mapping) and "command" in call:
                spelt[key] = {**call, "command": _words(call["command"])}
    except ValueError as error:
        raise InputError(
            f"{origin}: a command in {place} cannot be read ({error}); write it as a list"
        ) from None
    if isinstance(arguments := spelt.get("arguments"), Mapping):
        spelt["arguments"] = {key: _unbraced(value) for key, value in arguments.items()}
    return spelt


def _words(command: Any) -> Any:
    if isinstance(command, str):
        return shlex.split(command.replace("\N{NO-BREAK SPACE}", " "))
    return list(map(_unbraced, command)) if isinstance(command, list) else command


def _unbraced(value: Any) -> Any:
    """A placeholder as text: without quotes, `{query}` is a mapping to YAML."""
    is_placeholder = isinstance(value, Mapping) and list(value.values()) == [None]
    return f"{{{next(iter(value))}}}" if is_placeholder else value
