"""The folder that is published to. Its manifest says which files a later publish may replace."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from goldtrace.io.atomic import write_text
from goldtrace.io.manifest import require_replaceable, sha256
from goldtrace.io.parquet import Row
from goldtrace.io.version import FORMAT_VERSION, require_readable

MANIFEST = "manifest.json"

_FORMAT = "goldtrace numbers"
_OWN_NAME = re.compile(r"[a-z_]+\.(csv|svg|html)")


def write_published(folder: Path, files: Mapping[str, str], facts: Row) -> None:
    earlier = earlier_files(folder)
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in sorted(files.items())}
    for name in digests:
        require_replaceable(
            folder / name, lambda p: p.name in earlier or sha256(p) == digests[p.name], "--to"
        )
    # Both are listed first, so that an interrupted publish leaves no file that seems a stranger's.
    _write_manifest(folder, earlier | digests, {"unfinished": True, "replaces": earlier})
    for name, text in files.items():
        write_text(folder / name, text)
    for name in earlier.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
    _write_manifest(folder, digests, facts)


def earlier_files(folder: Path) -> dict[str, str]:
    """The files that are still as an earlier publish wrote them, each with its SHA-256."""
    path = folder / MANIFEST
    require_replaceable(path, lambda _: bool(_manifest_at(path)), "--to")
    if not (manifest := _manifest_at(path)):
        return {}
    require_readable(manifest["format_version"], path)
    paths = (folder / name for name in manifest["files"] if _OWN_NAME.fullmatch(name))
    found = {path.name: sha256(path) for path in paths if path.is_file() and not path.is_symlink()}
    # An earlier release listed names alone.
    written, replaced = manifest.get("sha256", found), manifest.get("replaces", {})
    return {
        name: digest for name, digest in found.items() if digest in (written.get(name), replaced.get(name))
    }


def _manifest_at(path: Path) -> Row:
    try:
        manifest: Row = json.loads(path.read_bytes())
        return (
            manifest if manifest["format"] == _FORMAT and {"format_version", "files"} <= set(manifest) else {}
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _write_manifest(folder: Path, digests: Mapping[str, str], facts: Row) -> None:
    manifest = {"format": _FORMAT, "format_version": FORMAT_VERSION, **facts}
    manifest |= {"files": sorted(digests), "sha256": digests}
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")
