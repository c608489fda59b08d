"""The cache of a forge's replies, and pagination that lets a resumed crawl miss nothing."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median_low
from typing import Any

from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row, cached_row, from_rows, write_table
from goldtrace.tasks.forges.client import Client, NotFound
from goldtrace.tasks.forges.schemas import PAGE, seconds

Page = dict[str, Any]
"""`nodes`, and in `next` what asks for the following page, if there is one.

`is_whole` is false if the forge hid a part of it."""

_PROGRESS_EVERY = 200  # requests


class Pages:
    def __init__(self, client: Client, folder: Path, refresh: str = "") -> None:
        self.client = client
        self._folder = folder / stable_id(*client.forge, refresh)
        self._fetched = 0
        self.incomplete = 0
        """How many pages had a part hidden. None of them is kept."""

    def whole_list(self, path: str, version: str) -> list[Row]:
        """All of a REST list that belongs to one item, kept for as long as that item's `version` lasts."""
        nodes, number = [], 1
        while number:
            key = (path, version, number)
            try:
                page = self._cached(key) or self._store(key, self.client.page(path, number))
            except NotFound:  # deleted since it was listed
                self.client.announce(f"{self.client.forge.project}: {path} is gone, and is taken as empty")
                return []
            nodes += page["nodes"]
            number = page["next"]
        return nodes

    def updated_since(
        self, listing: str, fetch: Callable[[Any], Page], start: float, *, id_key: str, time_key: str
    ) -> list[Row]:
        """The nodes updated since `start`, by id, of a listing that has the last updated first.

        Such a listing can be left at `start`, but a node that is updated meanwhile jumps to pages already
        read. So sweeps from the top follow, each back to where the one before began, until one finds
        nothing new. The same sweeps bring an old crawl up to date.
        """
        found: dict[int, Row] = {}
        mark = None
        while nodes := list(self._sweep(listing, fetch, time_key, mark, mark or start)):
            found |= {node[id_key]: node for node in nodes}
            mark = max(seconds(node[time_key]) for node in nodes)
        return [node for _, node in sorted(found.items()) if seconds(node[time_key]) >= start]

    def _sweep(
        self, listing: str, fetch: Callable[[Any], Page], time_key: str, mark: int | None, floor: float
    ) -> Iterator[Row]:
        cursor = None
        while True:
            key = (listing, mark, cursor)
            page = (cached := self._cached(key)) or fetch(cursor)
            times = [seconds(node[time_key]) for node in page["nodes"]]
            if not times or (cursor is None and mark is not None and max(times) <= mark):
                return  # not kept, so the next crawl looks again
            yield from (cached or self._store(key, page))["nodes"]
            # The median, so that a few nodes that are out of order do not end the listing.
            if not (cursor := page["next"]) or median_low(times) < floor:
                return

    def _path(self, key: object) -> Path:
        return self._folder / f"{stable_id(json.dumps(key))}.parquet"

    def _cached(self, key: object) -> Page | None:
        row = cached_row(self._path(key))
        return json.loads(row["reply"]) if row else None

    def _store(self, key: object, page: Page) -> Page:
        if not page.get("is_whole", True):
            self.incomplete += 1
            return page
        write_table(self._path(key), from_rows([{"reply": json.dumps(page)}], PAGE), PAGE)
        self._fetched += 1
        if self._fetched % _PROGRESS_EVERY == 0:
            self.client.announce(f"{self.client.forge.project}: {self._fetched:,} pages read so far")
        return page
