"""Which way is better, for every metric that a run on code can have."""

from goldtrace.score.catalog import directions
from goldtrace.score.selective import METRIC_BY_SORT
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.traces import trace_directions


def run_directions(settings: ScoreSettings, with_traces: bool) -> dict[str, int]:
    """1 if higher is better, and -1 if lower is."""
    of_traces = trace_directions(settings) if with_traces else {}
    return directions(settings) | dict.fromkeys(METRIC_BY_SORT.values(), 1) | of_traces
