import random
from dataclasses import replace

import ir_measures
import pytest
from ir_measures import AP, RR, P, R, SetF, Success, nDCG

from goldtrace.score.case import Case
from goldtrace.score.catalog import directions
from goldtrace.score.packing import file_excerpt
from goldtrace.score.settings import ScoreSettings
from support.metrics import every_value

SETTINGS = ScoreSettings()


class Files:
    def __init__(self, texts, definitions, max_chars):
        self.texts, self.outlines, self.max_chars = texts, definitions, max_chars

    def text(self, path):
        return self.texts.get(path, path)

    def excerpt(self, path):
        return file_excerpt(path, self.text(path), self.max_chars)

    def definitions(self, path):
        rows = self.outlines.get(path, [])
        return [{"qualified": name, "start_line": start, "end_line": end} for name, start, end in rows]


def values(ranked, gold, texts=None, definitions=None, failed=False, **settings):
    """A hit is a path or (path, start, end); gold is a path or (path, start, end, definition)."""
    chosen = replace(SETTINGS, **settings)
    columns = ("path", "start_line", "end_line", "definition")
    gold_rows = [
        dict(zip(columns, (g, None, None, None) if isinstance(g, str) else g, strict=True)) for g in gold
    ]
    hits = [
        {"path": h, "spans": []}
        if isinstance(h, str)
        else {"path": h[0], "spans": [{"start_line": h[1], "end_line": h[2]}]}
        for h in ranked
    ]
    files = Files(texts or {}, definitions or {}, chosen.max_file_chars)
    return every_value(Case(gold_rows, hits, files, chosen, failed))


def test_ranking_metrics_equal_ir_measures():
    chance = random.Random(0)
    paths = [f"f{n}" for n in range(40)]
    tasks = {
        str(n): (chance.sample(paths, chance.randint(1, 40)), chance.sample(paths, chance.randint(1, 7)))
        for n in range(300)
    }
    qrels = {task: dict.fromkeys(gold, 1) for task, (_, gold) in tasks.items()}
    ours = {task: values(*pair) for task, pair in tasks.items()}

    def reference(metric, depth=None):
        run = {
            task: {p: 100.0 - at for at, p in enumerate(ranked[:depth])}
            for task, (ranked, _) in tasks.items()
        }
        return {row.query_id: row.value for row in ir_measures.iter_calc([metric], qrels, run)}

    def check(name, expected):
        assert {task: found[name] for task, found in ours.items()} == pytest.approx(expected), name

    check("mrr", reference(RR))
    check("map", reference(AP))
    check("oracle_mrr", reference(Success @ 100))
    for k in SETTINGS.cutoffs:
        check(f"ndcg@{k}", reference(nDCG @ k))
        check(f"recall@{k}", reference(R @ k))
        check(f"hit@{k}", reference(Success @ k))
        # trec_eval's parameter is the square of beta, and its P@k always divides by k.
        check(f"f0.5@{k}", reference(SetF(beta=0.25), depth=k))
        found = {task: round(value * k) for task, value in reference(P @ k).items()}
        check(f"precision@{k}", {task: n / min(k, len(tasks[task][0])) for task, n in found.items()})
        check(f"acc@{k}", {task: float(n == min(k, len(tasks[task][1]))) for task, n in found.items()})


@pytest.mark.parametrize(("budget", "expected"), [(4, 0), (5, 0.5), (19, 0.5), (20, 1)])
def test_bcy_needs_one_content_token_after_the_header(budget, expected):
    # "### a" is 4 tokens, so the first file costs 4 + 10 + 1.
    texts = {"a": "word " * 10, "b": "word"}
    assert values(["a", "b"], ["a", "b"], texts, budgets=[budget])[f"bcy@{budget}"] == expected


def test_bcy_cuts_long_files_and_packs_only_the_top():
    texts = {"long": "\r\n " + "x\r\n" * 9000, "empty": " \n"}
    # Cut at 8,000 characters the file has 4,000 tokens, and 6 more for its mark.
    assert values(["long"], ["long"], texts)["tokens@8k"] == 4 + 4006 + 1
    assert values(["long", "gold"], ["gold"], texts)["bcy@8k"] == 1
    assert values(["long", "gold"], ["gold"], texts, max_file_chars=None)["bcy@8k"] == 0
    assert values(["empty"], ["empty"], texts)["bcy@8k"] == 0
    others = [f"f{n}" for n in range(20)]
    assert [values([*others[:n], "gold"], ["gold"])["bcy@32k"] for n in (19, 20)] == [1, 0]


def test_line_and_definition_overlap_of_what_is_packed():
    texts = {"a": "\n\n" + "w\n" * 18, "b": "w\n" * 10}
    definitions = {
        "a": [("Outer", 3, 20), ("Outer.one", 4, 8), ("Outer.two", 9, 20)],
        "b": [("other", 1, 10)],
    }
    gold = [("a", 5, 8, "Outer.one"), ("a", 7, 12, "Outer.one"), ("a", 7, 12, "Outer.two")]

    by_span = values([("a", 4, 6), ("b", 1, 5)], gold, texts, definitions)
    assert [by_span[f"line_{n}@8k"] for n in ("precision", "recall", "f1")] == [2 / 8, 2 / 8, 2 / 8]
    assert [by_span[f"definition_{n}@8k"] for n in ("precision", "recall", "f1")] == [0.5, 0.5, 0.5]
    assert by_span["tokens@8k"] == (4 + 3 + 1) + (4 + 5 + 1)

    # Four tokens of content fit: lines 3 to 6, since the blank lines above them are stripped.
    cut = values(["a", "b"], gold, texts, definitions, snippet_budget=8)
    assert [cut[name] for name in ("line_precision@8", "line_recall@8", "definition_precision@8")] == [
        0.5,
        0.25,
        0.5,
    ]
    assert "line_f1@8k" not in values(["a"], ["a"])


def test_near_duplicates_are_counted():
    text = "".join(f"line {n}\n" for n in range(20))
    texts = {"a": text, "b": text.replace("line 3\n", "changed\n").replace("line", "  line"), "c": text[:60]}
    assert values(["a", "b", "c", "d"], ["a"], texts)["duplicate_rate@10"] == 0.25


def test_a_failure_gets_every_metrics_worst_value():
    worst = values([], [("a", 1, 2, "f")], failed=True)
    signs = directions(SETTINGS)
    assert worst.keys() == signs.keys()
    assert {name: value for name, value in worst.items() if value} == {
        "tokens@8k": 8000,
        "duplicate_rate@10": 1,
    }
    assert {name for name, sign in signs.items() if sign < 0} == {"tokens@8k", "duplicate_rate@10"}
