"""Tell whether a file of a repository that goldtrace made has been cut short, without reading its objects.

git would take the objects of such a pack for missing ones, which are skipped and counted.
"""

import os
from contextlib import suppress
from pathlib import Path

KEEP_PACKED = ("-c", "fetch.unpackLimit=1", "-c", "fastimport.unpackLimit=0")
"""Options for whatever adds objects, since a loose one can be checked only by reading it."""


def is_whole(folder: Path) -> bool:
    texts = [folder / "HEAD", folder / "config", *folder.glob("packed-refs"), *folder.glob("refs/**/*")]
    ends = {path: (b"\n", 0) for path in texts if path.suffix != ".lock" and not path.is_dir()}
    for path in folder.glob("objects/pack/pack-*"):
        # A pack ends in the hash that it is named after. Its indexes have one more hash after that.
        if path.suffix in (".pack", ".idx", ".rev"):
            name = bytes.fromhex(path.stem.removeprefix("pack-"))
            ends[path] = name, 0 if path.suffix == ".pack" else len(name)
    return (folder / "HEAD").is_file() and all(_ends_in(path, *end) for path, end in ends.items())


def _ends_in(path: Path, wanted: bytes, before: int) -> bool:
    # A file that has gone was repacked by another run meanwhile.
    with suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(wanted) - before, 0))
        return file.read(len(wanted)) == wanted
    return True
