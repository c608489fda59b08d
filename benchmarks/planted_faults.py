"""Plant one fault at a time in a ranker, and see whether `goldtrace why` points at it.

    python benchmarks/planted_faults.py REPO --skip .py --skip .md --out DIR

Each arm is judged twice: as if the run had only bm25 beside it, and as if it also had the sound ranker.
A line gives the place of the right sentence, and any sentence that names a fault which was not planted.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from goldtrace.io.parquet import Row
from goldtrace.report.causes import Diagnosis
from goldtrace.report.losses import Losses
from goldtrace.report.results import results_in

RANKER = f"{Path(__file__).resolve().with_name('faulty_ranker.py')}:Ranker"
PLANTED = ("left_out", "unsplit", "buried")


def faults(extensions: list[str]) -> dict[str, tuple[str | None, Row]]:
    """By name, the cause that should be found and the ranker's options."""
    return {
        "sound": (None, {}),
        "unsplit": ("unsplit", {"split": False}),
        **{f"buried_{rank}": ("buried", {"bury": rank}) for rank in (5, 20, 1000)},
        **{f"no_{extension[1:]}": ("left_out", {"skip": extension}) for extension in extensions},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repo")
    parser.add_argument("--skip", action="append", default=[], help="an extension to leave out; repeatable")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    out, planted, models = arguments.out, faults(arguments.skip), ("tfidf", "bm25")
    arms = {
        f"{model}_{name}": {"python": RANKER, "options": {"model": model} | options}
        for model in models
        for name, (_, options) in planted.items()
    }
    out.mkdir(parents=True, exist_ok=True)
    (config := out / "planted.json").write_text(json.dumps({"arms": {"bm25": None} | arms}))
    options = ["--config", config, "--per-kind", "30", "--cores", "1", "--out", out]
    subprocess.run([sys.executable, "-m", "goldtrace", "run", arguments.repo, *options], check=True)
    provenance = json.loads((out / "provenance.json").read_bytes())
    for arm in arms:
        model, _, name = arm.partition("_")
        cells = []
        for others in (["bm25"], ["bm25", f"{model}_sound"]):
            results = results_in(out, provenance | {"arms": list(dict.fromkeys([arm, *others]))}).code
            assert results
            why = Diagnosis(Losses(results)).of(arm)
            said, right = [cause["cause"] for cause in why["causes"]], planted[name][0]
            place = f"sentence {said.index(right) + 1}" if right in said else "missed" if right else "-"
            cells.append(" ".join([place, *(f"WRONG:{c}" for c in said if c in PLANTED and c != right)]))
        print(f"{arm:20} MRR {why['mrr']:.3f}  {cells[0]:24} {cells[1]}")


if __name__ == "__main__":
    main()
