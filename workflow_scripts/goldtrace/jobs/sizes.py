"""The size of each output as its job left it. Snakemake takes any file that exists for a whole one."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_FOLDER = Path(".snakemake", "sizes")
_SUFFIX = ".size"


def record_sizes(outputs: Iterable[str]) -> None:
    """A file for each, since appends from a cluster's machines can overwrite one another."""
    for name in outputs:
        record = _FOLDER / (name + _SUFFIX)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(f"{_size(Path(name))}\n")


def recorded_outputs(out: Path) -> Iterator[tuple[str, bool]]:
    """Each output that is still in `out`, and whether it has the size that it was written with."""
    for folder, _, records in os.walk(out / _FOLDER):
        within = Path(folder).relative_to(out / _FOLDER)
        for record in records:
            name = within / record.removesuffix(_SUFFIX)
            try:
                yield str(name), Path(folder, record).read_bytes() == b"%d\n" % _size(out / name)
            except FileNotFoundError:
                continue


def _size(path: Path) -> int:
    if path.is_dir():
        return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
    return path.stat().st_size
