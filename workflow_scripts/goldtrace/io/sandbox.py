"""The bubblewrap sandbox in which a repository's tests and agents' programs run.

A sandboxed command has its own user, processes and file system, and sees only what is mounted.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from goldtrace.errors import InputError

CHECKOUT = "/checkout"
"""The working directory inside the sandbox."""
SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox"),
    *("--cap-drop", "ALL", "--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"),
)
# All other settings are hidden, since package managers keep their tokens there.
_ETC = ("alternatives", "ld.so.cache", "ssl/certs", "protocols", "services")
_ETC_OFFLINE = (*_ETC, "mime.types")
_ETC_ONLINE = (
    *_ETC,
    *("ssl/cert.pem", "pki/tls/certs", "pki/ca-trust", "ca-certificates"),
    *("resolv.conf", "hosts", "nsswitch.conf"),
)
_HIDDEN = (Path("/usr/etc"), Path("/usr/local/etc"))
_PROBE_SECONDS = 60


def find_bubblewrap(opt_out: str, *, network: bool) -> str:
    """The path of a bubblewrap that works here. `opt_out` tells the user how to run without one."""
    if not (found := shutil.which("bwrap")):
        raise InputError(
            f"the sandbox needs bubblewrap, and bwrap is not on PATH; install bubblewrap, or {opt_out}"
        )
    program = str(Path(found).absolute())
    mounts = [*system_mounts(network=network), "--dir", CHECKOUT]
    probe = sandboxed(program, mounts, ["/bin/sh", "-c", ":"], network=network)
    try:
        done = subprocess.run(
            probe, stdin=subprocess.DEVNULL, capture_output=True, env={}, timeout=_PROBE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        cause = "it does not start, or hangs"
    else:
        if not done.returncode:
            return program
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_line[:200] or f"exit status {done.returncode}"
    raise InputError(f"bubblewrap does not work here ({cause}); allow it user namespaces, or {opt_out}")


def sandboxed(bubblewrap: str, mounts: Iterable[str], command: Sequence[str], *, network: bool) -> list[str]:
    """The command line that runs `command` in the sandbox. A later mount covers an earlier one."""
    shared = ["--share-net"] if network else []
    return [bubblewrap, *_ISOLATION, *shared, *mounts, "--chdir", CHECKOUT, "--", *command]


def bind_mounts(sources: Mapping[str, Path | str], *, writable: bool = False) -> Iterator[str]:
    """Mounts of this machine's files and folders, which `sources` has by their paths in the sandbox."""
    for target, source in sources.items():
        yield from ("--bind" if writable else "--ro-bind", str(source), target)


def system_mounts(
    readable: Iterable[Path] = (), hidden: Iterable[Path] = (), *, network: bool
) -> Iterator[str]:
    """Read-only mounts of the system's programs and of `readable`, in which `hidden` folders are empty."""
    settings = (f"/etc/{name}" for name in (_ETC_ONLINE if network else _ETC_OFFLINE))
    shown = {*map(Path, (*SYSTEM_FOLDERS, *settings)), *readable}
    real_hidden = [folder.resolve() for folder in (*hidden, *_HIDDEN) if folder.is_dir()]
    covered = {
        path / folder.relative_to(real)
        for path in shown
        for folder in real_hidden
        if folder.is_relative_to(real := Path(os.path.realpath(path)))
    }
    # Parents first: a program may lie in a hidden folder, and a hidden folder among programs.
    for path in sorted(shown | covered):
        above = next((parent for parent in path.parents if parent in shown or parent in covered), None)
        if path in covered:
            yield from ("--tmpfs", str(path))
        elif above is None or above in covered:
            yield from ("--ro-bind-try", str(path), str(path))
    for path in sorted(covered):
        yield from ("--remount-ro", str(path))
