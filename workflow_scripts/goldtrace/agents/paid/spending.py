"""The spending log: each attempt's cost, and which are in flight. All jobs share it, by file locks."""

import fcntl
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import IO, Literal

from goldtrace.io import disk
from goldtrace.io.version import FORMAT_VERSION, require_readable

State = Literal["started", "kept", "unpriced", "lost"]
"""`unpriced` was kept under a cap, but reported no cost. `lost` was not kept."""


@dataclass(frozen=True)
class Charge:
    """The spending log's entry for one attempt. A later line with the same id replaces an earlier one."""

    key: str
    series: str
    """The id of an arm's set-up, whatever the arm is called."""
    repo: str
    task: str
    state: State = "started"
    usd: float | None = None
    """What it is known to have cost so far."""
    reserved: float = 0
    """Set aside for its request in flight, or for all of a program's run. It stays if that was killed."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    doubtful: float = 0
    """What was set aside for its requests that may have been billed, and reported no usage."""

    @property
    def unconfirmed(self) -> float:
        """The dollars that count against the cap beyond the known cost, `usd`."""
        return self.doubtful + (self.reserved if self.usd is None or self.state == "started" else 0)

    @property
    def amount(self) -> float:
        return (self.usd or 0) + self.unconfirmed

    @property
    def is_kept(self) -> bool:
        return self.state in ("kept", "unpriced")


class SpendingLog:
    """The append-only file of charges in a log folder."""

    def __init__(self, folder: Path) -> None:
        self._path, self._claims = folder / "ledger.jsonl", folder / "claims"
        self._entries: dict[str, Charge] = {}
        self._by_key: dict[str, Charge] = {}
        self._offset = 0
        self._held: dict[str, IO[str]] = {}
        self._catch_up()

    @property
    def entries(self) -> list[Charge]:
        return list(self._entries.values())

    @property
    def spent(self) -> float:
        return sum(entry.amount for entry in self._entries.values())

    def highest_cost(self, series: str) -> float:
        """The most that an attempt has cost, finished or not."""
        return max((e.usd or 0 for e in self._entries.values() if e.series == series), default=0)

    def has_kept(self, key: str, series: str) -> bool:
        known = self._by_key.get(key)
        return bool(known and known.is_kept and known.series == series)

    def costs(self, series: str) -> list[float]:
        """The costs of a series' finished runs."""
        return [
            e.usd for e in self._entries.values() if e.series == series and e.is_kept and e.usd is not None
        ]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock and refresh the log, as the methods below require."""
        self._claims.mkdir(parents=True, exist_ok=True)
        with disk.locked(self._path):
            self._catch_up()
            yield

    def in_flight(self) -> list[Charge]:
        """The running attempts. The system drops a dead process's locks, so a lockable claim is stale."""
        live = []
        for path in self._claims.glob("[!.]*"):
            with path.open("a") as claim:
                try:
                    fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.unlink()
                except BlockingIOError:
                    live.append(self._entries[path.name])
        return live

    def open(self, entry: Charge) -> None:
        self.append(entry)
        self._held[entry.id] = (self._claims / entry.id).open("a")
        fcntl.flock(self._held[entry.id], fcntl.LOCK_EX)

    def settle(self, entry: Charge, state: State, usd: float | None) -> None:
        self.append(replace(entry, state=state, usd=usd))
        (self._claims / entry.id).unlink(missing_ok=True)
        self._held.pop(entry.id).close()

    def confirm(self, found: Charge) -> None:
        """Enter a log that was copied in, or kept just before a kill, or whose price is known only now."""
        known = self._by_key.get(found.key, found)
        usd = found.usd if known.usd is None else known.usd
        state = known.state if known.is_kept else "kept"
        if (entry := replace(known, series=found.series, state=state, usd=usd)) != self._by_key.get(
            found.key
        ):
            self.append(entry)

    def append(self, entry: Charge) -> None:
        with self._path.open("ab") as file:
            # A line that a crash cut short must not swallow this one.
            start = b"\n" * (file.tell() > self._offset)
            file.write(start + json.dumps({"format_version": FORMAT_VERSION} | vars(entry)).encode() + b"\n")
        self._catch_up()

    def _catch_up(self) -> None:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if line.endswith(b"\n"):
                    self._offset += len(line)
                    with suppress(ValueError, KeyError, TypeError):
                        row = {"doubtful": 0} | json.loads(line)
                        require_readable(row["format_version"], self._path)
                        entry = Charge(**{column.name: row[column.name] for column in fields(Charge)})
                        self._entries[entry.id] = self._by_key[entry.key] = entry
