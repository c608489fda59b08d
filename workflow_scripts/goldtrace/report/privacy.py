"""The privacy boundary of `goldtrace publish`.

A published table holds numbers, and text only in the columns that it declares safe. Names that users chose
go through `PublishedNames`.
"""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from goldtrace.io.parquet import Row
from goldtrace.report.results import SUITE, Results

DECIMALS = 4
# A task file may name a repository by its path, and a tag can be any text. Such names are always numbered.
_OWNER_AND_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_WORDS = re.compile(r"\w[\w :+-]{0,59}")
_PLAIN_VALUE = re.compile(r'([\w",:\[\]{}+-]|(?<=\d)\.(?=\d))*')  # as JSON: words and numbers
_SUITE_TAG = SUITE.removeprefix("tag=")


@dataclass(frozen=True)
class PublishedTable:
    """A table that is published as NAME.csv. Text in any column but `text_columns` is an error."""

    name: str
    about: str
    rows: list[Row]
    text_columns: Sequence[str] = ()
    """Each may hold only goldtrace's own words, an arm's name, or a name from `PublishedNames`."""

    def cells(self, names: "PublishedNames") -> list[dict[str, str]]:
        """The rows as text, each with every column."""
        columns = list(dict.fromkeys(chain(*self.rows)))
        return [
            {column: self._cell(column, row.get(column), names) for column in columns} for row in self.rows
        ]

    def _cell(self, column: str, value: object, names: "PublishedNames") -> str:
        if value is None:
            return ""
        if isinstance(value, str) and column in self.text_columns:
            return names.with_arms(value)
        if isinstance(value, int):
            return str(value).lower()
        if not isinstance(value, float):
            raise TypeError(f"the column {column} of {self.name}.csv may hold only numbers")
        if math.isinf(value):
            return "inf"
        if column in ("p", "p_holm"):
            value = max(value, 10**-DECIMALS)  # a p is never zero
        return f"{round(value, DECIMALS) + 0.0:.{DECIMALS}f}".rstrip("0").rstrip(".")


class PublishedNames:
    """Safe forms of the names of repositories, corpora, suites, tags and variants."""

    def __init__(self, results: Results, is_anonymous: bool) -> None:
        def aliases(names: Iterable[str], plain: re.Pattern[str], prefix: str) -> dict[str, str]:
            found = sorted(set(names))
            hidden = [name for name in found if is_anonymous or not plain.fullmatch(name)]
            return {name: name for name in found} | {n: f"{prefix}#{at}" for at, n in enumerate(hidden, 1)}

        repos = [repo["name"] for repo in results.provenance["repositories"]]
        repos += [task["repo"] for task in results.tasks]
        tags = {tag for task in results.tasks for tag in task["tags"]}
        suites = {tag for tag in tags if tag.startswith(_SUITE_TAG)}
        self.repos = aliases(repos, _OWNER_AND_NAME, "corpus" if results.is_questions else "repo")
        self.tags = aliases(tags - suites, _WORDS, "tag") | aliases(suites, _WORDS, _SUITE_TAG)
        from_text = [arm for arm in results.variants if _is_named_from_text(results, arm)]
        self._arms = {arm: arm for arm in results.all_arms} | {
            arm: f"{results.variants[arm]}.variant#{at}" for at, arm in enumerate(from_text, 1)
        }
        self._any_arm = re.compile("|".join(map(re.escape, sorted(self._arms, key=len, reverse=True))))

    def with_arms(self, text: str) -> str:
        return self._any_arm.sub(lambda found: self._arms[found[0]], text)

    def stratum(self, stratum: str) -> str:
        facet, _, name = stratum.partition("=")
        aliases = {"repo": self.repos, "tag": self.tags}.get(facet)
        return stratum if aliases is None else f"{facet}={aliases[name]}"


def _is_named_from_text(results: Results, variant: str) -> bool:
    """Whether a sweep named the variant after a value that may be a path or a command."""
    varied = results.variants[variant]
    sweeps = results.config.get("sweeps", {}).get(varied, {}).values()
    if any(variant == f"{varied}.{name}" for values in sweeps if isinstance(values, dict) for name in values):
        return False  # the user named it
    changed = list(results.changed_settings(variant).values())
    is_plain = _PLAIN_VALUE.fullmatch(json.dumps(changed, separators=(",", ":")))
    return variant.startswith(f"{varied}.") and not is_plain


class Publication(NamedTuple):
    """What a section needs to publish one track."""

    names: PublishedNames
    facts: Row
    """The manifest's description of the track, which is safe to show."""
    is_full: bool
    has_timings: bool


def picked(row: Row, *columns: str) -> Row:
    return {column: row[column] for column in columns}
