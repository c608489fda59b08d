"""Render the published form of a run: CSV tables, figures and a page that hold no code or document text.

The folder's manifest says which files a later publish may replace.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from goldtrace.io.atomic import write_text
from goldtrace.io.manifest import require_replaceable, sha256
from goldtrace.io.parquet import Row
from goldtrace.io.version import FORMAT_VERSION, require_readable
from goldtrace.report.blocks import Block, Folded, Plot, ShownSection, TextTable
from goldtrace.report.page import page_template
from goldtrace.report.privacy import Publication, PublishedNames, PublishedTable
from goldtrace.report.results import QuestionResults, Results, RunResults
from goldtrace.report.sections.verdict import roles_of
from goldtrace.report.summary import SECTIONS
from goldtrace.report.wording import as_csv

MANIFEST = "manifest.json"
_FORMAT = "goldtrace numbers"
_OWN_NAME = re.compile(r"[a-z_]+\.(csv|svg|html)")
_COORDINATES = re.compile(r'\b(d|x|y|transform)="[^"]*"')


@dataclass(frozen=True)
class PublishOptions:
    timings: bool = True
    anonymous: bool = False
    page: bool = True
    full: bool = False


def contents(run: RunResults, figure_folder: Path, options: PublishOptions) -> tuple[dict[str, str], Row]:
    """The published files by name, and what the manifest says of the run."""
    files: dict[str, str] = {}
    facts, shown = {}, []
    for key, prefix, results in (("code", "", run.code), ("documents", "document_", run.questions)):
        if not results:
            continue
        names = PublishedNames(results, options.anonymous)
        facts[key] = _facts(results, names, options.anonymous)
        publication = Publication(names, facts[key], options.full, options.timings)
        for section in (section for section in SECTIONS if section.is_for(results.is_questions)):
            blocks: list[Block] = []
            for block in section.published(results, publication):
                if isinstance(block, PublishedTable):
                    if rows := block.cells(names):
                        files[name := f"{prefix}{block.name}.csv"] = as_csv(rows)
                        cells = [list(rows[0]), *(list(row.values()) for row in rows)]
                        blocks.append(Folded(f"{block.about} ({name})", [TextTable(cells, whole_in=name)]))
                elif not isinstance(block, Plot):
                    blocks.append(block)
                elif (path := figure_folder / f"{block.name}.svg").is_file():
                    files[path.name] = names.with_arms(_minified(path.read_text("utf-8")))
                    blocks.append(block)
            shown += [ShownSection(section.name, section.title, results.is_questions, blocks)] * bool(blocks)
    if options.page:
        figures = {name.removesuffix(".svg"): text for name, text in files.items() if name.endswith(".svg")}
        files["index.html"] = page_template("published.html", shown, figures)()
    return files, facts


def _minified(svg: str) -> str:
    """An SVG without Matplotlib's version and indentation, rounded to a hundredth of a point."""

    def rounded(attribute: re.Match[str]) -> str:
        if "scale" in attribute[0]:
            return attribute[0]
        return " ".join(re.sub(r"\d+\.\d{3,}", lambda n: f"{float(n[0]):.2f}", attribute[0]).split())

    svg = re.sub(r"<metadata>.*?</metadata>\s*", "", svg, flags=re.DOTALL)
    return re.sub(r"\n +", "\n", _COORDINATES.sub(rounded, svg))


def _facts(results: Results, names: PublishedNames, is_anonymous: bool) -> Row:
    def source(entry: Row, is_synthetic: bool) -> Row:
        revision = {} if is_anonymous else {"revision": entry["revision"]}
        return {"name": names.repos[entry["name"]], **revision, "synthetic": is_synthetic}

    config = results.config
    facts = {"tasks": len(results.tasks), "split": config["splits"]["use"]}
    facts |= {"baseline": results.baseline, "primary_metric": results.primary}
    facts |= {key: config["compare"][key] for key in ("alpha", "resamples", "seed")}
    if isinstance(results, QuestionResults):
        corpora = (corpus for corpus in results.plan["corpora"] if corpus["name"] in names.repos)
        return facts | {"sources": [source(corpus, corpus["synthetic"]) for corpus in corpora]}
    frozen = results.provenance.get("frozen")
    return facts | {
        "agent_baseline": results.agent_baseline,
        "given": config["run"]["given"],
        "roles": roles_of(results),
        "candidates": config["run"]["candidates"],
        "one_snapshot": bool(config.get("one_snapshot")),
        # Only a recipe's version, and only its number: what other `version` commands print may be private.
        "tools": {
            names.with_arms(arm): number[0]
            for arm, stated in results.provenance.get("versions", {}).items()
            if results.settings_of(arm).get("recipe") and (number := re.search(r"\d+(\.\d+)+", stated))
        },
        "frozen": frozen and {"departures": len(frozen["departures"])},
        "sources": [
            source(repo, repo["sample"])
            | {"in_training_of": list(map(names.with_arms, repo.get("trained_on", ())))}
            for repo in results.provenance["repositories"]
        ],
    }


def write_published(folder: Path, files: Mapping[str, str], facts: Row) -> None:
    earlier = earlier_files(folder)
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in sorted(files.items())}
    for name in digests:
        require_replaceable(
            folder / name, lambda p: p.name in earlier or sha256(p) == digests[p.name], "--to"
        )
    # Both are listed first, so that an interrupted publish leaves no file that looks like the user's.
    _write_manifest(folder, earlier | digests, {"unfinished": True, "replaces": earlier})
    for name, text in files.items():
        write_text(folder / name, text)
    for name in earlier.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
    _write_manifest(folder, digests, facts)


def earlier_files(folder: Path) -> dict[str, str]:
    """The files that are still as an earlier publish wrote them, each with its SHA-256."""
    path = folder / MANIFEST
    require_replaceable(path, lambda _: bool(_manifest_at(path)), "--to")
    if not (manifest := _manifest_at(path)):
        return {}
    require_readable(manifest["format_version"], path)
    paths = (folder / name for name in manifest["files"] if _OWN_NAME.fullmatch(name))
    found = {path.name: sha256(path) for path in paths if path.is_file() and not path.is_symlink()}
    # An earlier release listed names alone.
    written, replaced = manifest.get("sha256", found), manifest.get("replaces", {})
    return {
        name: digest for name, digest in found.items() if digest in (written.get(name), replaced.get(name))
    }


def _manifest_at(path: Path) -> Row:
    try:
        manifest: Row = json.loads(path.read_bytes())
        return (
            manifest if manifest["format"] == _FORMAT and {"format_version", "files"} <= set(manifest) else {}
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _write_manifest(folder: Path, digests: Mapping[str, str], facts: Row) -> None:
    manifest = {"format": _FORMAT, "format_version": FORMAT_VERSION, **facts}
    manifest |= {"files": sorted(digests), "sha256": digests}
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")
