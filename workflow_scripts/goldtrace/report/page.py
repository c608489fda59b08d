"""Render the report as HTML: one file that holds its styles, script, figures and data."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from goldtrace.io.parquet import Row
from goldtrace.report import limits
from goldtrace.report.blocks import HTML, ShownSection
from goldtrace.report.results import RunResults
from goldtrace.report.sections.browser import browser_data
from goldtrace.report.summary import lay_out

# Each would reverse the page's own words after it, and can disguise a path.
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def render(run: RunResults, summary: Row, figures: Mapping[str, str]) -> str:
    """The text of report.html. `figures` holds SVG documents by name."""
    results = run.code or run.questions
    assert results
    page = page_template("report.html", lay_out(summary, run), figures)
    # The task browsers get the bytes that all else leaves.
    free = limits.MAX_PAGE_BYTES - len(page(run=run, provenance=results.provenance, browsers={}).encode())
    return page(run=run, provenance=results.provenance, browsers=browser_data(run, free))


def page_template(name: str, sections: list[ShownSection], figures: Mapping[str, str]) -> Callable[..., str]:
    """A function that renders the sections in the template `name`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=_without_direction_marks,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = limits.COMPACT_JSON
    environment.filters |= {
        "grouped": "{:,}".format,
        "with_code": _with_code,
        "kind": lambda b: type(b).__name__,
    }
    inlined = {figure: _inline_svg(figure, svg) for figure, svg in figures.items()}
    environment.globals |= {"limits": limits, "HTML": HTML, "figures": inlined}
    return partial(environment.get_template(name).render, sections=sections)


def _without_direction_marks(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _DIRECTION_MARKS.sub("\ufffd", value)
    return Markup(text) if isinstance(value, Markup) else text


def _with_code(text: str) -> Markup:
    """Turn a goldtrace command in backticks into a code element."""
    return Markup(re.sub(r"`(goldtrace [^`]+)`", r"<code>\1</code>", str(escape(text))))


def _inline_svg(name: str, svg: str) -> Markup:
    """An SVG document as an element of the page: it scales with its column, and its ids are its own."""
    if len(svg) > limits.MAX_FIGURE_BYTES:
        return Markup('<p class="note">Too large for this page: see {}.svg.</p>').format(name)
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'<svg[^>]*( viewBox="[^"]*")[^>]*>', r"<svg\1>", svg, count=1)
    return Markup(re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", svg.replace("xlink:href", "href")))
