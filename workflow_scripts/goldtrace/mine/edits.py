"""What a change did to each file that could be gold."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from goldtrace.blobs.pointers import is_lfs_pointer
from goldtrace.git.history import Commit
from goldtrace.git.patches import Hunk, diffable, hunks_between, read_hunks
from goldtrace.git.repository import Repository
from goldtrace.git.trees import ABSENT, SUBMODULE, FileChange, differences
from goldtrace.mine.generated import looks_generated, marked_generated
from goldtrace.mine.white_space import is_reformat
from goldtrace.paths.languages import CODE_LANGUAGES, language_of
from goldtrace.paths.roles import NEVER_GOLD, Role, role_of
from goldtrace.text.decoding import decode, is_binary

_HASH_COMMENTS = ("python", "ruby", "shell", "perl", "r", "julia", "elixir", "nim")


@dataclass
class Edit:
    path: str
    role: Role
    hunks: list[Hunk]

    @property
    def size(self) -> int:
        """Lines added and removed."""
        return sum(len(hunk.side(b"+-")) for hunk in self.hunks)

    @property
    def is_comment_only(self) -> bool:
        language = language_of(self.path)
        marks = (b"# ", b"##") if language in _HASH_COMMENTS else (b"//", b"/*", b"* ", b"*/")
        changed = [line.strip() + b" " for hunk in self.hunks for line in hunk.side(b"+-") if line.strip()]
        return (
            language in CODE_LANGUAGES and bool(changed) and all(line.startswith(marks) for line in changed)
        )


@dataclass
class Diff:
    edits: list[Edit] = field(default_factory=list)
    """Changes of substance to hand-written text files that exist at the base."""
    additions: list[Edit] = field(default_factory=list)
    files: int = 0
    """Files touched, with a rename counting once."""
    reformatted: int = 0
    """Files in which only the layout changed."""


def read_diffs(repository: Repository, commits: Sequence[Commit], max_bytes: int) -> list[Diff | None]:
    """Each commit's diff against its first parent, or None where the clone lacks a blob of it."""
    present = repository.describe(blob for commit in commits for blob in _blobs(commit))
    whole = [commit for commit in commits if all(blob in present for blob in _blobs(commit))]
    pairs = [(commit.parents[0], commit.oid) for commit in whole]
    hunks = read_hunks(repository, pairs, max_bytes)
    diffs = {}
    for commit, changes in zip(whole, differences(repository, pairs, renames=True), strict=True):
        attributes = repository.read(f"{commit.parents[0]}:.gitattributes") or b""
        diff = diffs[commit.oid] = Diff()
        for change in changes:
            if role_of(change.path) not in NEVER_GOLD and not marked_generated(attributes, change.path):
                blobs = change.old.blob, change.new.blob
                fits = all(present[blob].size <= max_bytes for blob in blobs if blob in present)
                _record(diff, repository, change, hunks.get(blobs) or ([] if fits else None))
    return [diffs.get(commit.oid) for commit in commits]


def _record(diff: Diff, repository: Repository, change: FileChange, hunks: list[Hunk] | None) -> None:
    """`hunks` are git's, or None for a file that is too large to compare."""
    is_new = change.old.mode == ABSENT
    if (
        hunks is None
        or change.old.blob == change.new.blob
        or not (change.new if is_new else change.old).is_file
    ):
        diff.files += 1
        return
    old, new = (
        diffable(repository.read(e.blob) or b"") if e.is_file else b"" for e in (change.old, change.new)
    )
    is_text = not any(is_binary(side) or is_lfs_pointer(side) for side in (old, new))
    if is_text and looks_generated(new if is_new else old):
        return
    diff.files += 1
    if not is_text or not (old or new):
        return
    edit = Edit(change.path, role_of(change.path), hunks or hunks_between(old, new))
    if is_new:
        diff.additions.append(edit)
    elif is_reformat(change.path, decode(old), decode(new)):
        diff.reformatted += 1
    else:
        diff.edits.append(edit)


def _blobs(commit: Commit) -> list[str]:
    entries = (entry for change in commit.files for entry in (change.old, change.new))
    return [entry.blob for entry in entries if entry.mode not in (ABSENT, SUBMODULE)]
