"""Plan an arm from a recipe: spell out its settings, and find the installed tool."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goldtrace.arms.external import recipes
from goldtrace.arms.external.recipes import RECIPES, STAND_IN, Recipe
from goldtrace.arms.external.workspace import anchored, search_path
from goldtrace.errors import InputError, nearest

_PRINT_VERSION = "import sys, importlib.metadata as m; print(sys.argv[1], m.version(sys.argv[1]))"


def named_recipe(arm: str) -> str | None:
    """The recipe that an arm's name alone stands for."""
    name = arm.removesuffix(f"-{STAND_IN}")
    return name if name in RECIPES and (name == arm or RECIPES[name].model) else None


def with_recipe(settings: Mapping[str, Any], origin: str, place: str) -> dict[str, Any]:
    if (name := settings.get("recipe")) is None:
        return dict(settings)
    if str(name) not in RECIPES:
        raise InputError(f"{origin}: unknown recipe '{name}' in {place}; {nearest(str(name), RECIPES)}")
    return RECIPES[name].under(settings)


def with_tool(arm: str, ranker: str, settings: dict[str, Any]) -> dict[str, Any]:
    """A recipe's settings, with those that depend on where its tool is installed."""
    recipe = RECIPES[settings["recipe"]]
    settings = _with_model(arm, recipe, settings)
    home, own_python = Path(settings["home"]), settings.get("interpreter")
    program = (own_python or recipe.program) if ranker == "python" else settings[ranker][0]
    if not own_python and Path(program).name != recipe.program:
        return settings  # the user starts it in a way of their own
    path = settings["env"].get("PATH", search_path())
    if not (found := shutil.which(anchored([program], home)[0], path=path)):
        if settings["setup"]:
            return settings
        raise InputError(f"cannot run '{program}'; install it with {recipe.install}")
    version = [found, "--version"]
    if recipe.package:
        python = found if own_python else _python_of(Path(found))
        version = [python, "-I", "-c", _PRINT_VERSION, recipe.package]
        if ranker == "python":
            is_shipped = settings["python"] == recipe.settings["python"]
            folder = f"{Path(recipes.__file__).parent}/" * is_shipped
            settings = settings | {"interpreter": python, "python": folder + settings["python"]}
    return settings | {"version": settings["version"] or version}


def _with_model(arm: str, recipe: Recipe, settings: dict[str, Any]) -> dict[str, Any]:
    """Require that an arm is called a stand-in just if it is one, and rerun it when that model changes."""
    if not recipe.model:
        return settings
    variable, own = recipe.model
    model = os.path.expandvars(settings["env"].get(variable) or os.getenv(variable) or own)
    if model == own and STAND_IN in arm:
        raise InputError(f"no stand-in for its model is named; set {variable} to a model's folder")
    if model != own and STAND_IN not in arm:
        raise InputError(
            f"{variable} replaces its model, so the score would not be {recipe.program}'s; "
            f"call the arm {arm}-{STAND_IN}, or unset the variable"
        )
    folder = Path(settings["home"], Path(model).expanduser())
    if folder.is_dir():
        model, settings = str(folder), settings | {"watch": [*settings["watch"], str(folder)]}
    return settings | {"env": settings["env"] | {variable: model}}


def _python_of(launcher: Path) -> str:
    """The Python that a package's launcher script runs. That of a shell script is the one beside it."""
    with launcher.open("rb") as script:
        named = Path(os.fsdecode(script.readline(4096).removeprefix(b"#!").strip().partition(b" ")[0]))
    return str(named if named.name.startswith("python") else launcher.resolve().with_name("python"))
