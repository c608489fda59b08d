"""What both pages are made with: the templates, and figures as elements."""

import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from goldtrace.report import wording
from goldtrace.report.results import is_of_traces

COMPACT_JSON: dict[str, Any] = {"separators": (",", ":"), "ensure_ascii": False}


def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.policies["json.dumps_kwargs"] = COMPACT_JSON
    made.filters |= {name: getattr(wording, name) for name in ("number", "metric_label", "metric_meaning")}
    made.filters["grouped"] = "{:,}".format
    made.tests["of_traces"] = is_of_traces
    return made


def inline_svg(name: str, svg: str) -> Markup:
    """An SVG document as an element of the page: it scales with its column, and its ids are its own."""
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'<svg[^>]*( viewBox="[^"]*")[^>]*>', r"<svg\1>", svg, count=1)
    return Markup(re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", svg.replace("xlink:href", "href")))
