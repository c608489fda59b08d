"""Watch a folder with Linux's inotify, so that a search need not look at every file to know what changed.

The kernel queues an event before the change that caused it returns, and the queue is read at the start of
each search, so no finished edit is missed. Where that would not hold, every search scans the folder.
"""

import os
import stat
import sys
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from goldtrace.serve.folder import Folder
from goldtrace.serve.scanning import Look, look_at, scanned_again

# Others, such as NFS or a virtual machine's shared folder, can be changed behind the kernel's back.
_LOCAL_FILE_SYSTEMS = ("ext2", "ext3", "ext4", "xfs", "btrfs", "bcachefs", "zfs", "f2fs", "tmpfs", "overlay")
_LISTING_FILES = (b".gitignore", b".gitmodules", b".git")
_ALLOWANCE = Path("/proc/sys/fs/inotify/max_user_watches")
_OUR_SHARE = 0.25  # of it: editors need their own
_MOST_PASSES = 3
_NOTHING = 0  # the number of no watch

# From <sys/inotify.h>.
_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED, _CREATE, _DELETE, _SELF = 0x2, 0x4, 0x8, 0xC0, 0x100, 0x200, 0xC00
_IS_FOLDER, _DONT_FOLLOW = 0x4000_0000, 0x0200_0000
_OF_CONTENT = _MODIFY | _ATTRIB | _CLOSE_WRITE


class _Watches:
    """One process's watches on some folders and files, which are named as in a listing."""

    def __init__(self, root: Path) -> None:
        from inotify_simple import INotify  # which only Linux has

        self._root, self._kernel, self.process = os.fsencode(root) + b"/", INotify(), os.getpid()
        weakref.finalize(self, self._kernel.close)
        self._names: dict[int, set[bytes]] = {}

    def cover(self, folders: Sequence[bytes], files: Iterable[bytes]) -> bool:
        """Watch just these, and say whether every folder was watched already. Their names end in a slash."""
        before, self._names = self._names, {_NOTHING: set()}
        numbers = {self._add(name, _OF_CONTENT | _MOVED | _CREATE | _DELETE | _SELF) for name in folders}
        self.add(files)
        for number in before.keys() - self._names.keys():
            with suppress(OSError):  # it went with its file
                self._kernel.rm_watch(number)
        return numbers <= before.keys()

    def add(self, files: Iterable[bytes]) -> None:
        """Watch files too. One that is written through a hard link elsewhere tells its folder nothing."""
        for name in files:
            self._add(name, _OF_CONTENT)

    def _add(self, name: bytes, events: int) -> int:
        try:
            number: int = self._kernel.add_watch(self._root + name, events | _DONT_FOLLOW)
        except (FileNotFoundError, NotADirectoryError, PermissionError):  # the folder above reports on it
            return _NOTHING
        self._names.setdefault(number, set()).add(name)
        return number

    def events(self) -> dict[bytes, int] | None:
        """By name, what has happened since the last call. None if the queue has overflowed."""
        found: dict[bytes, int] = {}
        is_whole = True
        for number, mask, _, name in self._kernel.read(timeout=0):
            is_whole &= number >= 0
            for own in self._names.get(number, ()):
                found[own + os.fsencode(name)] = found.get(own + os.fsencode(name), 0) | mask
        return found if is_whole else None


class Watcher:
    """Gives a folder's current state, which is the same object for as long as nothing changes."""

    def __init__(self, folder: Folder, ignore: bool) -> None:
        self._folder, self._ignore = folder, ignore
        self._can_watch = sys.platform == "linux"
        self._watches: _Watches | None = None
        self._look: Look | None = None
        """None unless every change since is certain to be seen."""
        self._listed: set[bytes] = set()
        self._outside: dict[Path, object] = {}
        self._edited: set[bytes] | None = None

    def look(self) -> Look:
        last, self._look = self._look, None  # so that an interrupted call leaves nothing to trust
        if self._watches and self._watches.process != os.getpid():  # a fork would take its parent's events
            self._watches = last = None
        if self._can_watch:
            try:
                return self._updated(last) or self._watch()
            except OSError:  # the user's watches are used up, or there are too many folders
                self._can_watch, self._watches = False, None
        return look_at(self._folder, self._folder.names(self._ignore))

    def _updated(self, last: Look | None) -> Look | None:
        touched = self._touched()
        if last and self._watches and touched is not None:
            self._watches.add(touched)  # each may be a new file under the old name
            if scan := scanned_again(self._folder.root, last.scan, touched):
                if self._edited is not None:
                    self._edited |= touched
                self._look = last._replace(scan=scan) if touched else last
        return self._look

    def may_be_edited(self, path: str) -> bool:
        """Whether a file may differ from HEAD's, as of the last look. It saves running git for the rest."""
        if not self._look:
            return True
        if self._edited is None:
            self._edited = self._folder.edited()
        return self._edited is None or os.fsencode(path) in self._edited

    def _touched(self) -> set[bytes] | None:
        """The listed files that may have changed, or None if the listing or HEAD may have."""
        events = self._watches.events() if self._watches else None
        if events is None or any(_stamp(path) != stamp for path, stamp in self._outside.items()):
            return None
        for name, mask in events.items():
            own = name.rpartition(b"/")[2]
            if mask & _IS_FOLDER or not own or own in _LISTING_FILES:
                return None
            is_new = name not in self._listed and mask & (_CREATE | _MOVED)
            if is_new and os.path.lexists(self._folder.root / os.fsdecode(name)):
                return None
        return events.keys() & self._listed

    def _watch(self) -> Look:
        """Watch all that there is, and then scan. A listing counts only if it was made under full watch."""
        root, most = self._folder.root, int(_ALLOWANCE.read_text()) * _OUR_SHARE
        if not _is_local(root):
            raise OSError("not a local file system")
        self._watches = watches = self._watches or _Watches(root)
        for _ in range(_MOST_PASSES):
            self._outside, self._edited = {path: _stamp(path) for path in self._folder.rule_files()}, None
            listing = self._folder.names(self._ignore)
            folders, nested_rules = self._folder.folders(names := list(listing), self._ignore)
            self._outside |= {path: _stamp(path) for path in nested_rules}
            if len(folders) > most:
                raise OSError("too many folders")
            if is_covered := watches.cover(folders, names if len(folders) + len(names) <= most else ()):
                break
        look, self._listed = look_at(self._folder, names), set(names)
        self._look = look if is_covered else None
        return look


def _stamp(path: Path) -> object:
    """What changes with a file, or with which folder it is."""
    try:
        found = path.stat()
    except OSError:
        return None
    is_folder = stat.S_ISDIR(found.st_mode)
    return (found.st_ino, found.st_dev) if is_folder else (found.st_ino, found.st_size, found.st_ctime_ns)


def _is_local(root: Path) -> bool:
    import psutil

    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    own = next((kinds[place] for place in (root, *root.parents) if place in kinds), "")
    below = (kind for place, kind in kinds.items() if root in place.parents)
    return all(kind in _LOCAL_FILE_SYSTEMS for kind in (own, *below))
