"""Code shared by the scripts that write a study's task files and tables."""

import argparse
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from goldtrace.errors import EXIT_BAD_INPUT, InputError
from goldtrace.io.atomic import write_text
from goldtrace.io.manifest import Manifest, require_replaceable
from goldtrace.workflow.plan.loading import make_config


def task_file(config: Mapping[str, Any], origin: Path) -> Path:
    if len(names := make_config(config, str(origin)).tasks) != 1:
        raise InputError(f"{origin}: must name one file under `tasks`, for this script to write")
    return Path(names[0]).expanduser()


def write_tasks(target: Path, rows: Sequence[Mapping[str, object]]) -> None:
    text = "".join(json.dumps(row) + "\n" for row in rows)
    Manifest(target.parent, "tasks", "file under `tasks`").write({target.name: text})
    print(f"Wrote {len(rows):,} tasks to {target}")


def config_and_folder(usage: str | None) -> tuple[Path, Path]:
    """The arguments that the study gives a part's `finish` script."""
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("config", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    return arguments.config, arguments.folder


def write_published(folder: Path, texts: Mapping[str, str]) -> None:
    """Write CSV files into a part's published folder."""

    def is_ours(path: Path) -> bool:
        """Published files are in git and no record of them is, so only the heading can tell."""
        return path.read_bytes().startswith(texts[path.name].partition("\n")[0].encode())

    for name in texts:
        require_replaceable(folder / name, is_ours, "FOLDER")
    for name, text in texts.items():
        write_text(folder / name, text)


def run(main: Callable[[], None]) -> None:
    """Run a script's main function. Wrong input ends in one line, with goldtrace's exit status for it."""
    try:
        main()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
