"""The config's keys. Each stage declares its own section; this puts them together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from annotated_types import Ge, Le

from goldtrace.agents.paid.settings import SpendingSettings
from goldtrace.answering.settings import QuestionSettings
from goldtrace.arms.settings import RunSettings
from goldtrace.index.scope import Scope
from goldtrace.index.settings import IndexSettings
from goldtrace.learning.training.settings import TrainSettings
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.settings import ScoreSettings
from goldtrace.tasks.forges.settings import ForgeSettings
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.reproduce.settings import ReproduceSettings
from goldtrace.tasks.validate.settings import SplitSettings, TagRule

DEFAULT_SOURCE = "https://github.com/{owner}/{name}.git"
DEFAULT_ARMS = (
    "bm25",
    "lexical",
    "grep",
    "repomap",
    "hybrid",
    "learned",
    "rrf",
    "grep_agent",
    "search_agent",
)


@dataclass(frozen=True)
class ShardSettings:
    """How a large repository's work is split into jobs for a cluster. Results do not depend on it."""

    files: Annotated[int, Ge(1)] = 10_000
    """A repository with more files than this is split, and is parsed in one job for each this many."""
    tasks: Annotated[int, Ge(1)] = 200
    """On a repository that is split, an arm runs in one job for each this many tasks."""
    count: Annotated[int, Ge(1), Le(1000)] | None = None
    """Split every repository's parsing and arms into this many jobs, whatever its size; 1 splits none."""


@dataclass(frozen=True)
class RepoEntry:
    """One repository. A plain string stands for its `location`."""

    location: str
    """A path, a git URL or `owner/name`, optionally with `@rev`."""
    name: str | None = None
    """What it is called in tables, and in the `repo` of imported tasks."""
    rev: str | None = None
    """The branch, tag or commit whose history is mined; HEAD by default."""
    paths: Scope | None = None
    """Replaces the config's `paths` for this repository."""
    skip_commits_touching: Sequence[str] = ()
    """Added to `mine.skip_commits_touching` for this repository."""
    forge: ForgeSettings | None = None
    """Replaces the config's `forge` for this repository."""
    reproduce: ReproduceSettings | None = None
    """Replaces the config's `reproduce` for this repository."""
    tags: Sequence[str] = ()
    """Tags for all of its tasks."""


@dataclass(frozen=True)
class Config:
    """A goldtrace run."""

    repos: Sequence[RepoEntry] = ()
    """The repositories to mine."""
    tasks: Sequence[str] = ()
    """Task files, in any layout of docs/formats.md."""
    tasks_of: Sequence[str] = ()
    """Of the task files, take only the tasks of these repositories."""
    frozen: str | None = None
    """A folder made by `goldtrace freeze`, whose tasks are run in place of any others."""
    audit: str | None = None
    """A sheet made by `goldtrace audit`; the tasks marked drop in it are rejected."""
    one_snapshot: bool = False
    """Ask all of a repository's tasks on one commit from before every change."""
    source: str = DEFAULT_SOURCE
    """Turns `owner/name` into a URL or a local path."""
    arms: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {name: {} for name in DEFAULT_ARMS})
    """A list of names, or names with their settings. An arm with a name of its own sets `ranker`."""
    ablations: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By arm, the switches to flip one at a time, each in an arm of its own; an empty list means all."""
    sweeps: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By arm and setting, the values to try, each in an arm of its own: a list, or names with values."""
    out: str = "results"
    """The output folder."""
    cache: str | None = None
    """For clones, parsed files and vectors: by default `$GOLDTRACE_CACHE`, or the user's cache folder."""
    paths: Scope = field(default_factory=Scope)
    mine: MineSettings = field(default_factory=MineSettings)
    forge: ForgeSettings = field(default_factory=ForgeSettings)
    reproduce: ReproduceSettings = field(default_factory=ReproduceSettings)
    splits: SplitSettings = field(default_factory=SplitSettings)
    tags: Mapping[str, TagRule] = field(default_factory=dict)
    """Tags of your own, each with the rule for the tasks that get it. Each tag is a stratum."""
    index: IndexSettings = field(default_factory=IndexSettings)
    train: TrainSettings = field(default_factory=TrainSettings)
    run: RunSettings = field(default_factory=RunSettings)
    shards: ShardSettings = field(default_factory=ShardSettings)
    agents: SpendingSettings = field(default_factory=SpendingSettings)
    score: ScoreSettings = field(default_factory=ScoreSettings)
    questions: QuestionSettings = field(default_factory=QuestionSettings)
    compare: CompareSettings = field(default_factory=CompareSettings)
