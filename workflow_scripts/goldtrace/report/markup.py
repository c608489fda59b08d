"""What both pages are made with: the templates, and figures as elements."""

import re
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from goldtrace.report import limits, wording
from goldtrace.report.results import is_of_traces

# Each would reverse the page's own words after it, and can disguise a path.
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=_undirected,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.policies["json.dumps_kwargs"] = limits.COMPACT_JSON
    made.filters |= {name: getattr(wording, name) for name in ("number", "metric_label", "metric_meaning")}
    made.filters["grouped"] = "{:,}".format
    made.filters["with_code"] = _with_code
    made.globals["room"] = limits
    made.tests["of_traces"] = is_of_traces
    return made


def _undirected(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _DIRECTION_MARKS.sub("\ufffd", value)
    return Markup(text) if isinstance(value, Markup) else text


def _with_code(text: str) -> Markup:
    """Sentences are shared with the terminal and Markdown, where a command stands in backticks."""
    return Markup(re.sub(r"`(goldtrace [^`]+)`", r"<code>\1</code>", str(escape(text))))


def inline_svg(name: str, svg: str) -> Markup:
    """An SVG document as an element of the page: it scales with its column, and its ids are its own."""
    if len(svg) > limits.MAX_FIGURE_BYTES:
        return Markup('<p class="note">Too large for this page: see {}.svg.</p>').format(name)
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'<svg[^>]*( viewBox="[^"]*")[^>]*>', r"<svg\1>", svg, count=1)
    return Markup(re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", svg.replace("xlink:href", "href")))
