"""Each retriever's ranking beside each agent's trace: who found gold, and the steps that could be spared."""

import math
from collections import Counter

from goldtrace.io.parquet import Row
from goldtrace.report.results import Results

CUTOFFS = (5, 20)
CELLS = {
    (True, True): "both",
    (True, False): "retriever_only",
    (False, True): "agent_only",
    (False, False): "neither",
}


def joined(results: Results) -> list[Row]:
    """A row for each agent, retriever and cutoff, over the tasks with gold that both were run on."""
    agents = [arm for arm in results.agents if arm in results.arms and not results.is_oracle(arm)]
    retrievers = [arm for arm in results.ranked_arms if arm not in results.agents] if agents else []
    first_ranks = {arm: _first_ranks(results, arm) for arm in retrievers}
    rows = []
    for agent in agents:
        steps = results.trace_values(agent, "steps_to_gold")
        for retriever, ranks in first_ranks.items():
            pairs = [(ranks[task], step) for task, step in steps.items() if task in ranks]
            for k in CUTOFFS if pairs else ():
                cells = Counter((rank <= k, step < math.inf) for rank, step in pairs)
                spared = sum(max(step - 1, 0) for rank, step in pairs if rank <= k and step < math.inf)
                rows.append(
                    {"agent": agent, "retriever": retriever, "k": k, "tasks": len(pairs)}
                    | {name: cells[key] for key, name in CELLS.items()}
                    | {"pes": spared / len(pairs)}
                )
    return rows


def _first_ranks(results: Results, arm: str) -> dict[str, float]:
    left_out = {outcome["task_id"] for outcome in results.not_run(arm)}
    return {
        task: min(ranks.values(), default=math.inf)
        for task, ranks in results.gold_ranks(arm).items()
        if task not in left_out
    }
