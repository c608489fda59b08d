"""Seeds: the files that an agent is shown before its first turn."""

from collections.abc import Collection, Sequence

from goldtrace.agents.traces.records import SEED, Ref, Step, line_refs
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.roles import CODE_ROLES, role_of
from goldtrace.index.tokens import count_tokens
from goldtrace.io.ids import stable_id
from goldtrace.io.text import split_lines


def random_files(paths: Sequence[str], left_out: Collection[str], task_id: str, count: int) -> list[str]:
    """A random seed, of code files if there are any, since a plainly useless one would be no control."""
    others = [path for path in paths if path not in left_out]
    code = [path for path in others if role_of(path) in CODE_ROLES]
    return sorted(code or others, key=lambda path: stable_id(task_id, path))[:count]


def seed_step(snapshot: Snapshot, path: str, max_tokens: int) -> Step:
    """The step that shows a seed file, from its start and as far as whole lines fit."""
    lines, shown = split_lines(snapshot.text(path)), 0
    while shown < len(lines) and (max_tokens := max_tokens - count_tokens(lines[shown])) >= 0:
        shown += 1
    refs = list(line_refs(path, range(1, shown + 1), len(lines))) or [Ref(path, "named" if lines else "read")]
    output = "\n".join([f"### {path}", *lines[:shown], *["[cut]"] * (shown < len(lines))])
    return Step(SEED, path, output, refs=refs, cost=0)
