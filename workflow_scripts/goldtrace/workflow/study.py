"""A study: several runs in one config, each of which publishes its numbers."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import yaml

from goldtrace.errors import InputError, nearest
from goldtrace.io.manifest import Manifest, require_replaceable
from goldtrace.workflow.folder import COMMON_RESULTS, check_outputs, lock_folder
from goldtrace.workflow.plan.arms import checked_arm
from goldtrace.workflow.plan.checking import check
from goldtrace.workflow.plan.config import DEFAULT_SOURCE, Config
from goldtrace.workflow.plan.loading import make_config
from goldtrace.workflow.plan.recipes import named_recipe, with_tool
from goldtrace.workflow.snakemake_internals import lock_files

_GOLDTRACE = (sys.executable, "-P", "-m", "goldtrace")


@dataclass(frozen=True)
class Part:
    """One run. Anywhere in it, `{data}` and `{out}` stand for the study's folders."""

    config: Mapping[str, Any] = field(default_factory=dict)
    """As for `goldtrace run`. The study sets `out`, `source` and `cache`."""
    needs: Sequence[str] = ()
    """Earlier parts whose output it reads."""
    trains: bool = False
    """It is `goldtrace train`, and publishes nothing."""
    prepare: Sequence[str] = ()
    """A Python script to run first, and its arguments. The config's file is added to them."""
    finish: Sequence[str] = ()
    """One to run last. The config's file and the part's published folder are added to its arguments."""


@dataclass(frozen=True)
class StudySettings:
    study: Mapping[str, Part]
    only: Sequence[str] = ()
    data: str = "data"
    source: str = DEFAULT_SOURCE
    cache: str | None = None
    profile: str | None = None
    out: str = "results/study"
    publish: str = "results/published"


class Study:
    """The checked parts, and the commands that run each."""

    def __init__(self, config: Mapping[str, Any], origin: str) -> None:
        self._origin = origin
        self._settings = settings = check(StudySettings, config, origin)
        self.out = Path(settings.out).expanduser()
        self._data = Path(settings.data).expanduser()
        self.parts: dict[str, Part] = {}
        self.left_out: list[str] = []
        """A line for each part that cannot run here, since it lacks an outside tool."""
        for name in self._chosen():
            part, place = settings.study[name], f"{origin}: part '{name}'"
            lacking = _lacking_tools(make_config(self._config_of(name), place), place)
            lacking += [f"it needs '{need}'" for need in part.needs if need not in self.parts]
            if not lacking:
                self.parts[name] = part
            elif settings.only:
                raise InputError(f"{place}: {'. '.join(lacking)}")
            else:
                self.left_out.append(f"The part '{name}' is left out: {'. '.join(lacking)}")
        self._require_data()
        self._lock: IO[str] | None = None

    def lay_out(self) -> None:
        """Claim the folder, and write each part's config."""
        for name, part in self.parts.items():
            require_replaceable(self.out / f"{name}.finished", lambda _: False, "`out`")
            check_outputs(self.out / name, () if part.trains else COMMON_RESULTS)
        manifest = Manifest(self.out, "study", "`out`")
        configs = {
            f"{name}.yaml": yaml.safe_dump(self._config_of(name), sort_keys=False) for name in self.parts
        }
        manifest.check(configs, _is_of_a_part)
        self._lock = lock_folder(self.out)
        manifest.write(configs, _is_of_a_part)
        self._clear_stale_locks()

    def commands(self, name: str, cores: int, in_conda: bool) -> str:
        """A part's commands as JSON. The run finds out what is stale, so they are cheap when nothing is."""
        part, config = self.parts[name], self._config_file(name)
        published = Path(self._settings.publish).expanduser() / name
        where = [f"--profile={self._settings.profile}"] if self._settings.profile else []
        where += ["--sdm=conda"] if in_conda else []
        verb = "train" if part.trains else "run"
        lines = [[sys.executable, *self._filled(part.prepare), config]] if part.prepare else []
        lines.append([*_GOLDTRACE, verb, f"--config={config}", f"--cores={cores}", *where])
        if not part.trains:
            options = (f"--to={published}", "--no-timings", "--no-page")
            lines.append([*_GOLDTRACE, "publish", *options, "--", self.out / name])
        if part.finish:
            lines.append([sys.executable, *self._filled(part.finish), config, published])
        return json.dumps(lines, default=str)

    def _clear_stale_locks(self) -> None:
        """Remove the Snakemake lock that a dead study left. Another workflow here keeps its own."""
        finished = {str(self.out / f"{name}.finished") for name in self._settings.study}
        for lock in lock_files(Path()):
            if finished.intersection(lock.read_text("utf-8").splitlines()):
                lock.unlink()

    def _chosen(self) -> list[str]:
        """The parts of `only`, or else all, with those that they need, in the config's order."""
        parts = self._settings.study
        if not parts:
            raise InputError(f"{self._origin}: 'study' has no part; add one")
        for place, (name, part) in enumerate(parts.items()):
            if not re.fullmatch(r"[A-Za-z0-9]\w{0,63}", name, re.ASCII):
                raise InputError(
                    f"{self._origin}: a part cannot be called '{name}'; use letters, digits and _"
                )
            if later := [need for need in part.needs if need not in list(parts)[:place]]:
                raise InputError(f"{self._origin}: part '{name}' needs '{later[0]}'; put that part above it")
        chosen = {name.strip() for names in self._settings.only for name in names.split(",")} or set(parts)
        for name in sorted(chosen - parts.keys()):
            raise InputError(f"{self._origin}: 'only' has '{name}', which is no part; {nearest(name, parts)}")
        for name in reversed(list(parts)):
            if name in chosen:
                chosen.update(parts[name].needs)
        return [name for name in parts if name in chosen]

    def _require_data(self) -> None:
        """Refuse missing data files now, and not when a late part starts."""
        lacking = {}
        for name, part in self.parts.items():
            tasks = part.config.get("tasks") or []
            named = [*([tasks] if isinstance(tasks, str) else tasks), *part.prepare, *part.finish]
            files = [self._filled(file) for file in named if file.startswith("{data}")]
            if missing := [file for file in files if not Path(file).exists()]:
                lacking[name] = missing[0]
        if lacking:
            runnable: list[str] = []
            for name, part in self.parts.items():
                if name not in lacking and set(part.needs) <= set(runnable):
                    runnable.append(name)
            others = ",".join(runnable)
            raise InputError(
                f"{next(iter(lacking.values()))} is missing; name its folder with `--config data=FOLDER`"
                + (f", or run the other parts with `--config only={others}`" if others else "")
            )

    def _config_of(self, name: str) -> dict[str, Any]:
        shared = {"out": str(self.out / name), "source": self._settings.source, "cache": self._settings.cache}
        config: dict[str, Any] = self._filled(self._settings.study[name].config)
        if keys := sorted(config.keys() & shared.keys()):
            raise InputError(f"{self._origin}: part '{name}' sets '{keys[0]}'; move it to the top level")
        return config | shared

    def _config_file(self, name: str) -> Path:
        return self.out / f"{name}.yaml"

    def _filled(self, value: Any) -> Any:
        if isinstance(value, str):
            return value.replace("{data}", str(self._data)).replace("{out}", str(self.out))
        if isinstance(value, Mapping):
            return {key: self._filled(item) for key, item in value.items()}
        return [self._filled(item) for item in value] if isinstance(value, list | tuple) else value


def _lacking_tools(config: Config, place: str) -> list[str]:
    """What to do for each recipe of a part whose tool is not ready."""
    lacking = []
    for name, own in config.arms.items():
        if "recipe" in own or named_recipe(name):
            ranker, settings = checked_arm(name, config.arms, place)
            try:
                if settings.get("recipe"):
                    with_tool(name, ranker, settings)
            except InputError as error:
                lacking.append(f"{name}: {error}")
    return lacking


def _is_of_a_part(config: Path) -> bool:
    """Whether the first release, which kept no manifest, laid out a part of this name."""
    return (config.with_suffix("") / "cache").is_symlink()
