"""Make episodes of the transcripts that a repository keeps on a branch, as Entire's checkpoints are.

    python benchmarks/session_tasks.py COMMIT FIRST_ID CONFIG

COMMIT is that branch's, in the config's one repository. Checkpoints before FIRST_ID are left out. This is
the first half of `goldtrace sessions`: the episodes go beside the config's task file.

Each checkpoint also records the files that were touched. `edits.csv`, beside the episodes, counts how often
the edits that goldtrace reads from the transcript agree with them; session_edits.py publishes it.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from task_writing import run, task_file

from goldtrace.agents.sessions.episodes import requests_of
from goldtrace.agents.sessions.stage import Sessions
from goldtrace.agents.sessions.store import write_store
from goldtrace.agents.settings import Prices
from goldtrace.agents.traces.reading import read_logs
from goldtrace.cli.sessions import sessions_of
from goldtrace.errors import InputError
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.manifest import Manifest
from goldtrace.io.parquet import Row
from goldtrace.report.wording import as_csv
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.sources import one_source

TRANSCRIPT, METADATA, EDITS = "full.jsonl", "metadata.json", "edits.csv"
_OUTPUT_CHARS = 200  # enough to tell whether an edit failed


def edits_in(sessions: Sessions, transcript: Path) -> set[str]:
    try:
        conversation = next(read_logs(transcript))
    except InputError:
        return set()
    for step in conversation.steps:
        step.output = step.output[:_OUTPUT_CHARS]
    sessions.attribute(requests := requests_of(conversation))
    return {path for request in requests for path in request.edited}


def agreement(sessions: Sessions, transcripts: Sequence[Path]) -> Iterator[Row]:
    """A checkpoint's record also has what people and other sessions changed, which no transcript shows."""
    shares: dict[str, list[float]] = {"all": [], "comparable": []}
    for transcript in transcripts:
        if recorded := set(json.loads(transcript.with_name(METADATA).read_bytes())["files_touched"] or ()):
            shares["all"].append(len(recorded & edits_in(sessions, transcript)) / len(recorded))
            # By the raw text, so that a call which the reader loses counts against it.
            opened = set(re.findall(r'"file_path": ?"([^"]*)"', transcript.read_text("utf-8")))
            if all(any(f"/{full}".endswith(f"/{path}") for full in opened) for path in recorded):
                shares["comparable"].append(shares["all"][-1])
    for name, own in shares.items():
        found = {
            "every": sum(s == 1 for s in own),
            "half": sum(s >= 0.5 for s in own),
            "any": sum(map(bool, own)),
        }
        yield {"transcripts": name, "count": len(own)} | found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("commit", "first_id", "config"):
        parser.add_argument(name)
    arguments = parser.parse_args()
    data = read_config(Path(arguments.config))
    config, store = make_config(data, arguments.config), task_file(data, Path(arguments.config)).parent
    source = one_source(config.repos[0].location, config)
    with tempfile.TemporaryDirectory() as scratch, Repository(source.folder) as repository:
        for path, entry in list_tree(repository, arguments.commit).items():
            is_wanted = path >= arguments.first_id and path.endswith((TRANSCRIPT, METADATA))
            if is_wanted and (content := repository.read(entry.blob)):  # a mirror may lack the largest
                (file := Path(scratch, path)).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        transcripts = sorted(Path(scratch).rglob(TRANSCRIPT))
        with sessions_of(source, [Path(scratch)], Prices()) as sessions:
            write_store(store, sessions)
            Manifest(store, "edits").write({EDITS: as_csv(list(agreement(sessions, transcripts)))})


if __name__ == "__main__":
    run(main)
