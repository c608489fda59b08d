"""The folder that is published to. Its manifest says which files a later publish may replace."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.tables.atomic import write_text
from goldtrace.tables.parquet import Row
from goldtrace.tables.version import FORMAT_VERSION, require_readable

MANIFEST = "manifest.json"

_FORMAT = "goldtrace numbers"
_OWN_NAME = re.compile(r"[a-z_]+\.(csv|svg|html)")


def write_published(folder: Path, files: Mapping[str, str], facts: Row) -> None:
    earlier = earlier_files(folder)
    for name in files.keys() - earlier:
        if (folder / name).exists() or (folder / name).is_symlink():
            raise InputError(f"{folder / name}: no earlier publish wrote this; move it, or give another --to")
    # Listed before they are written, so that an interrupted publish leaves no file that seems a stranger's.
    _write_manifest(folder, {*earlier, *files}, {"unfinished": True})
    for name, text in files.items():
        write_text(folder / name, text)
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
    _write_manifest(folder, files, facts)


def earlier_files(folder: Path) -> set[str]:
    path = folder / MANIFEST
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is not a folder; give another --to")
    if not path.exists():
        return set()
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] == _FORMAT:
            require_readable(manifest["format_version"], path)
            return set(filter(_OWN_NAME.fullmatch, manifest["files"]))
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{path}: no earlier publish wrote this; move it, or give another --to")


def _write_manifest(folder: Path, names: Iterable[str], facts: Row) -> None:
    manifest = {"format": _FORMAT, "format_version": FORMAT_VERSION, **facts, "files": sorted(names)}
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")
