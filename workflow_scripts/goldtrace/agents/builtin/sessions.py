"""Your own agent, as `goldtrace sessions` read it from its logs."""

from dataclasses import dataclass, fields
from pathlib import Path

from goldtrace.agents.protocol import AgentContext, Assignment
from goldtrace.agents.settings import AgentSettings
from goldtrace.agents.traces.records import Ref, Step, Trace
from goldtrace.agents.traces.tables import usage_of_run
from goldtrace.arms.harness import request_id
from goldtrace.io.parquet import group_rows, read_rows
from goldtrace.tasks import episodes

REPLAYS = True


@dataclass(frozen=True)
class Settings(AgentSettings):
    episodes: str = ""
    """The folder `episodes` that `goldtrace sessions` wrote."""


class Arm:
    last_ms = None

    def __init__(self, settings: Settings, _: AgentContext) -> None:
        folder = Path(settings.episodes)
        self._steps = group_rows(read_rows(folder / episodes.STEPS), "task_id")
        self._runs = {request_id(run["task_id"]): run for run in read_rows(folder / episodes.RUNS)}

    def attempt(self, assignment: Assignment) -> Trace:
        if not (run := self._runs.get(assignment.request.id)):
            return Trace(end="not_run", error="no session of this task")
        names = {own.name for own in fields(Step)} - {"refs"}
        steps = [
            Step(**{name: row[name] for name in names & row.keys()}, refs=[Ref(**ref) for ref in row["refs"]])
            for row in self._steps.get(run["task_id"], ())
        ]
        return Trace(steps, run["answer"], turns=run["turns"], usage=usage_of_run(run), usd=run["usd"])
