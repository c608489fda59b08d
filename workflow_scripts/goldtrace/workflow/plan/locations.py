"""Read what a user wrote for a repository: a path, a git URL or `owner/name`, optionally `@rev`."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.text import printable

_URL = re.compile(
    r"(?P<host>[a-z][a-z0-9+.-]*://[^/]*/|(?:[\w.-]+@[\w.-]+|[\w-]+\.[\w.-]+):)(?P<path>.+)", re.I
)
_SHORT_NAME = re.compile(r"\w[\w.-]*(?:/\.?\w[\w.-]*)*")
_SECRET = re.compile(r"://[^/@]*:[^/@]*@|https?://[^/@]{20,}@", re.IGNORECASE)
_MIRROR_FOLDER = re.compile(r"([\w.-]+)\+([\w.-]+)/repo$")


class Location(NamedTuple):
    name: str
    rev: str | None
    folder: Path | None = None
    url: str | None = None


def parse_location(text: str, source: str) -> Location:
    refuse_secret(text)
    if url := _URL.fullmatch(text):
        path, _, rev = url["path"].partition("@")
        return Location(_name_in_url(url["host"], path), rev or None, url=url["host"] + path)
    cuts = [len(text), *(at for at in range(len(text) - 1, 0, -1) if text[at] == "@")]
    for cut in cuts:
        if (folder := Path(os.path.expanduser(text[:cut]))).exists():  # noqa: PTH111
            return Location(_local_name(folder.resolve()), text[cut + 1 :] or None, folder.resolve())
    name, _, rev = text.partition("@")
    if not _SHORT_NAME.fullmatch(name) or ("/" not in name and "{owner}" in source):
        raise InputError(f"{name}: no such folder; give a clone's path, a git URL or owner/name")
    return from_source(name, source)._replace(rev=rev or None)


def from_source(name: str, source: str) -> Location:
    """Where `source` says that `owner/name` is."""
    refuse_secret(source)
    owner, _, short = name.rpartition("/")
    place = source.replace("{owner}", owner).replace("{name}", short)
    folder = Path(os.path.expanduser(place))  # noqa: PTH111
    if folder.exists():
        return Location(name, None, folder.resolve())
    if unknown := re.search(r"\{\w*\}", place):
        raise InputError(f"source pattern {source} has an unknown {unknown[0]}; use {{owner}} and {{name}}")
    if _URL.fullmatch(place):
        return Location(name, None, url=place)
    raise InputError(f"{name}: no clone at {place}; clone it there, or correct --source")


def is_plain_name(text: str) -> bool:
    """Neither a URL nor a path that could lead out of the folder that a source pattern names."""
    return not _URL.fullmatch(text) and not {"", ".", "..", "~"} & set(text.split("/"))


def refuse_secret(text: str) -> None:
    if _SECRET.search(text):
        raise InputError(
            "a URL holds a password or token, which would end up in logs; "
            "take it out and use a git credential helper, SSH or the environment"
        )


def _name_in_url(host: str, path: str) -> str:
    names = path.rstrip("/").removesuffix(".git").strip("/").split("/")
    return _folder_name(Path("/", *names)) if host.lower().startswith("file:") else "/".join(names[-2:])


def _local_name(folder: Path) -> str:
    """A clone from a forge is `owner/name`, so that it has the remote's tasks; others go by their folder."""
    try:
        origin = _URL.fullmatch(user_git(folder, "config", "--local", "--get", "remote.origin.url"))
    except GitError:
        origin = None
    if origin and not origin["host"].lower().startswith("file:"):
        return _name_in_url(origin["host"], origin["path"].partition("?")[0])
    return _folder_name(folder)


def _folder_name(folder: Path) -> str:
    path = os.fsencode(folder).decode(errors="replace").removesuffix(".git").rstrip("/")
    # Mirrors laid out as owner+name/repo all end alike.
    if mirror := _MIRROR_FOLDER.search(path):
        return f"{mirror[1]}/{mirror[2]}"
    return printable(path.rpartition("/")[2]) or "repository"
