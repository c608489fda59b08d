"""Draw the default run's rule graph in docs/concepts.md, from `snakemake --rulegraph`."""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "concepts.md"
BLOCK = re.compile(r"(?<=```mermaid\n).*?(?=```)", re.DOTALL)


def rule_inputs() -> dict[str, set[str]]:
    """For each rule but `all`, the other rules whose output it reads."""
    with TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "snakemake",
            f"--snakefile={ROOT}/Snakefile",
            "--rulegraph",
            "mermaid-js",
        ]
        graph = subprocess.check_output(command, cwd=folder, encoding="utf-8")
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", graph))
    inputs = defaultdict(set)
    for source, target in re.findall(r"(id\d+) --> (id\d+)", graph):
        if source != target and names[target] != "all":
            inputs[names[target]].add(names[source])
    return dict(inputs)


def flowchart(inputs: dict[str, set[str]]) -> str:
    """The graph's transitive reduction, in Mermaid."""
    ancestors: dict[str, set[str]] = {}
    edges = []
    for rule in TopologicalSorter(inputs).static_order():
        direct = inputs.get(rule, set())
        indirect = {ancestor for source in direct for ancestor in ancestors[source]}
        ancestors[rule] = direct | indirect
        edges += [(len(ancestors[rule]), rule, source) for source in direct - indirect]
    return "flowchart TB\n" + "".join(f"    {source} --> {rule}\n" for _, rule, source in sorted(edges))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the graph differs")
    is_check = parser.parse_args().check
    page, chart = PAGE.read_text("utf-8"), flowchart(rule_inputs())
    if not is_check:
        PAGE.write_text(BLOCK.sub(chart, page), "utf-8")
    elif BLOCK.findall(page) != [chart]:
        raise SystemExit(f"{PAGE.name} differs from the rules; run `make reference`")


if __name__ == "__main__":
    main()
