"""The report's figures. They are narrow, so that their text can still be read on a phone."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from fontTools import subset  # type: ignore[import-untyped]
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from goldtrace.io.atomic import replacing
from goldtrace.io.parquet import group_rows
from goldtrace.report.results import QuestionResults, Results, RunResults
from goldtrace.report.sections.funnel import funnel
from goldtrace.report.trials import sweep
from goldtrace.report.wording import metric_label, stratum_label
from goldtrace.score.compare.strata import ALL
from goldtrace.score.settings import budget_label

_LAYOUT_TABLES = ("GDEF", "GPOS", "GSUB", "MATH", "kern")

SWEEP = "budget_sweep"

_WIDTH = 4.7  # inches
_INK, _MUTED, _GRID = "#1f2430", "#6b7280", "#e5e7eb"
_BY_SIDE = {1: "#0b7a53", 0: _MUTED, -1: "#b93a26"}
_PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#7f5aa2",
    "#8c6d31",
    "#9fae00",
    "#a50f45",
    "#8a94a6",
)
_MARKERS = "osD^vP<X>"
_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "text.parse_math": False,
    "text.color": _INK,
    "axes.edgecolor": _MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": _GRID,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "goldtrace",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def embed_glyphs_only() -> None:
    """Drop the layout tables from fonts that are embedded in a PDF.

    Its text is already laid out, so no viewer reads them. Trimming them to the glyphs in use takes as long
    as drawing the figure, and Matplotlib has no option to drop them.
    """
    load_whole = subset.load_font

    def load_font(*arguments: Any, **options: Any) -> Any:
        font = load_whole(*arguments, **options)
        for table in filter(font.__contains__, _LAYOUT_TABLES):
            del font[table]
        return font

    subset.load_font = load_font


embed_glyphs_only()


def draw(run: RunResults, name: str, targets: list[Path]) -> None:
    """Draw the figure `name` once and save it in the format of each target's extension."""
    results = run.questions if name == SWEEP else run.code
    assert results, "a figure is asked for only if the run has its track"
    matplotlib.rcdefaults()  # a user's matplotlibrc must not change the report
    with matplotlib.rc_context(_STYLE):
        figure = _FIGURES[name](results)
        _lay_out(figure)
        for target in targets:
            with replacing(target) as temporary:
                figure.savefig(temporary, format=target.suffix[1:], metadata=_UNDATED[target.suffix[1:]])


def _lay_out(figure: Figure) -> None:
    """Fix the layout once for all formats. With a layout engine, a figure is drawn twice for each."""
    if engine := figure.get_layout_engine():
        FigureCanvasSVG(figure)
        figure.set_dpi(72)  # as the vector formats do
        engine.execute(figure)
        figure.set_layout_engine(None)


def _canvas(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    return figure, figure.subplots()


def _blank(message: str) -> Figure:
    figure = Figure(figsize=(_WIDTH, 0.8))
    figure.text(0.5, 0.5, message, ha="center", va="center", color=_MUTED)
    return figure


def _forest(results: Results) -> Figure:
    kinds = [stratum for stratum in results.strata if stratum.startswith("kind=")]
    strata = [ALL, *kinds] if len(kinds) > 1 else [ALL]
    rows = [row for arm in results.ranked_arms for s in strata if (row := results.comparison(arm, stratum=s))]
    if not rows:
        return _blank("Nothing to compare with the baseline")
    overall = np.array([row["stratum"] == ALL for row in rows])
    places = -np.cumsum(np.where(overall, 1.5, 1))
    figure, axes = _canvas(0.75 - 0.2 * places[-1])
    for row, place, bold in zip(rows, places, overall, strict=True):
        colour = _BY_SIDE[results.side(row)]
        if row["ci_low"] is not None:
            axes.plot(
                [row["ci_low"], row["ci_high"]], [place, place], color=colour, linewidth=2.6 if bold else 1.1
            )
        axes.plot(row["delta"], place, "D" if bold else "o", color=colour, markersize=6.5 if bold else 4)
    axes.set_yticks(
        places,
        [
            results.label(row["arm"]) if row["stratum"] == ALL else stratum_label(row["stratum"])
            for row in rows
        ],
    )
    for label, bold in zip(axes.get_yticklabels(), overall, strict=True):
        label.set(fontweight="bold" if bold else "normal", color=_INK if bold else _MUTED)
    axes.axvline(0, color=_INK, linewidth=0.8)
    axes.set(
        xlabel=f"{metric_label(results.primary)} minus that of {results.label(results.baseline)}",
        ylim=(places[-1] - 0.8, -0.7),
    )
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return figure


def _curves(
    results: Results,
    xs: list[int],
    ys: Callable[[str], list[float]],
    ticks: dict[int, str],
    of_agents: bool = False,
) -> tuple[Figure, Axes]:
    arms, base = (results.agents, results.agent_baseline) if of_agents else (results.arms, results.baseline)
    longest = max(len(results.label(arm)) for arm in arms)
    columns = 3 if longest < 14 else 2 if longest < 26 else 1
    figure, axes = _canvas(3.1 + 0.2 * -(-len(arms) // columns))
    rivals = [arm for arm in arms if arm != base]
    lines: list[Line2D] = []
    for arm in (arm for arm in (arms if of_agents else results.ranked_arms) if not results.absence(arm)):
        if not (values := ys(arm)):
            continue
        style: dict[str, Any] = {"color": _INK, "linestyle": "--", "marker": "x"}
        if arm in rivals:
            place = rivals.index(arm)
            style = {"color": _PALETTE[place % len(_PALETTE)], "marker": _MARKERS[place % len(_MARKERS)]}
        if results.is_oracle(arm):
            style["linestyle"] = ":"
        marked = [at for at, x in enumerate(xs) if x in ticks]
        lines += axes.plot(
            xs, values, label=results.label(arm), linewidth=1.5, markersize=4, markevery=marked, **style
        )
    axes.set(xscale="log", ylim=(0, 1.02))
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid()
    figure.legend(handles=lines, loc="outside lower center", ncols=columns)
    return figure, axes


def _recall(results: Results) -> Figure:
    if not results.gold:
        return _blank("No task has gold files")
    depth = results.config["run"]["depth"]
    sizes = {task_id: len({row["path"] for row in rows}) for task_id, rows in results.gold.items()}

    def recall(arm: str) -> list[float]:
        gained = np.zeros(depth)
        for task_id, ranks in results.gold_ranks(arm).items():
            gained[[rank - 1 for rank in ranks.values()]] += 1 / sizes[task_id]
        return list(gained.cumsum() / max(len(results.first_ranks(arm)), 1))

    ticks = {k: str(k) for power in range(6) for k in (10**power, 2 * 10**power, 5 * 10**power) if k <= depth}
    figure, axes = _curves(results, list(range(1, depth + 1)), recall, ticks)
    axes.set(xlabel="Files read, from the top", ylabel="Share of gold files found")
    return figure


def _bcy(results: Results) -> Figure:
    if not results.gold:
        return _blank("No task has gold files")
    ticks = {budget: budget_label(budget) for budget in sorted(results.config["score"]["budgets"])}

    def yields(arm: str) -> list[float]:
        return [results.mean(arm, f"bcy@{label}") or 0.0 for label in ticks.values()]

    figure, axes = _curves(results, list(ticks), yields, ticks)
    axes.set(xlabel="Context budget, in tokens", ylabel="Share of gold files packed")
    return figure


def _found(results: Results) -> Figure:
    spent = {arm: np.sort([*results.trace_values(arm, "tokens_to_gold").values()]) for arm in results.agents}
    if not any(map(len, spent.values())):
        return _blank("No agent was run on a task that has gold files")
    finite = [tokens for own in spent.values() for tokens in own if tokens < np.inf]
    first = 10 if finite and np.median(finite) < 200 else 100
    last = max(1000, *results.config["score"]["budgets"], *finite)
    marks = (digit * 10**power for power in range(1, 9) for digit in (1, 3))
    ticks = {at: budget_label(at) for at in marks if first <= at <= last}
    xs = sorted({*ticks, *np.ceil(np.geomspace(first, last, 200)).astype(int).tolist()})

    def shares(arm: str) -> list[float]:
        return list(np.searchsorted(spent[arm], xs, side="right") / max(len(spent[arm]), 1))

    figure, axes = _curves(results, xs, shares, ticks, of_agents=True)
    axes.set(xlabel="Tokens received", ylabel="Share of tasks with gold read")
    return figure


def _funnel(results: Results) -> Figure:
    _, remaining = funnel(results)
    kinds, steps = remaining.columns, remaining.index
    figure, axes = _canvas(0.7 + len(steps) * (0.1 + 0.14 * len(kinds)))
    thickness = 0.82 / len(kinds)
    for place, kind in enumerate(kinds):
        counts = remaining[kind].tolist()
        centres = np.arange(len(steps)) + (place - (len(kinds) - 1) / 2) * thickness
        bars = axes.barh(centres, counts, thickness, color=_PALETTE[place], label=kind)
        axes.bar_label(bars, [f"{count:,}" for count in counts], padding=2, fontsize=8.5)
    axes.set_yticks(range(len(steps)), list(steps))
    axes.set(xticks=[], xlim=(0, max(remaining.iloc[0]) * 1.2), ylim=(len(steps) - 0.5, -0.5))
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    figure.legend(loc="outside lower center", ncols=3 if len(kinds) < 4 else 2)
    return figure


def _sweep(results: Results) -> Figure:
    rows = sweep(results) if isinstance(results, QuestionResults) else []
    if not rows:
        return _blank("No agent was asked under other budgets")
    by_arm = group_rows(rows, "arm")
    ticks = {row["budget_allowed"]: str(row["budget_allowed"]) for row in rows}
    figure, axes = _curves(
        results, list(ticks), lambda arm: [row[results.primary] for row in by_arm.get(arm, [])], ticks
    )
    axes.autoscale(axis="y")
    axes.set(xlabel="Budget allowed, in units", ylabel=metric_label(results.primary))
    return figure


_FIGURES = {
    "forest": _forest,
    "recall": _recall,
    "bcy": _bcy,
    "found": _found,
    "funnel": _funnel,
    SWEEP: _sweep,
}
