"""The stages called one after another in this process, without Snakemake."""

from contextlib import ExitStack

from goldtrace.arms import history as past
from goldtrace.arms.catalog import load_arm
from goldtrace.arms.harness import Harness
from goldtrace.arms.protocol import Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.history import read_history
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.index.scope import Scope
from goldtrace.index.stage import build_index
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import write_table
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.mine.stage import mine
from goldtrace.tasks.validate.settings import SplitSettings
from goldtrace.tasks.validate.stage import Selection, validate
from support.histories import History

MAX_BYTES = 100_000
WHOLE = Scope()


class Stages(ExitStack):
    def __init__(self, scratch):
        super().__init__()
        self.scratch, self.made = scratch, 0

    def store(self, folder):
        return BlobStore(self.scratch / "blobs", self.enter_context(Repository(folder)), MAX_BYTES)

    def mine(self, history, scope=WHOLE, head=None, **settings):
        with Repository(history.folder) as repository:
            return mine(repository, "repo", head or history.head, MineSettings(**settings), scope, MAX_BYTES)

    def validate(self, history, mined=None, scope=WHOLE, tags=None, one_snapshot=False, **splits):
        mined = mined or self.mine(history, scope)
        selection = Selection(scope, SplitSettings(**splits), tags or {}, one_snapshot)
        return validate("repo", mined.candidates, mined.hunks, self.store(history.folder), selection)

    def index(self, folder, commits, scope=WHOLE):
        store = self.store(folder)
        self.made += 1
        target = self.scratch / f"index{self.made}"
        for name, table in build_index("repo", commits, store, scope)._asdict().items():
            write_table(target / f"{name}.parquet", table, table.schema)
        matrices = Matrices(Index(target, store.repository))
        for name, table in read_history(store.repository, commits)._asdict().items():
            write_table(target / "history" / f"{name}.parquet", table, table.schema)
        matrices.history = past.History(target / "history")
        return matrices

    def snapshot(self, files):
        self.made += 1
        history = History(self.scratch / f"snapshot{self.made}")
        history.commit("Start", files)
        return self.head_of(history)

    def head_of(self, history):
        return Snapshot(self.index(history.folder, [history.head]), history.head)


def harness(snapshot):
    return Harness(snapshot._matrices, {}, snapshot._matrices.history)


def ask(ranker, snapshot, title, settings=None, **request):
    module = load_arm(ranker)
    arm = module.Arm(module.Settings(**(settings or {})), harness(snapshot))
    return arm.rank(snapshot, Request("id", title, **request))


def ranked(ranker, snapshot, title, settings=None, **request):
    return [hit.path for hit in ask(ranker, snapshot, title, settings, **request).hits]


def by_kind(mined, change):
    """What became of `change`: by kind, its candidate or the reason it was dropped."""
    rows = (*mined.candidates.to_pylist(), *mined.rejects.to_pylist())
    return {row["kind"]: row.get("reason", row) for row in rows if row["change"] == change}
