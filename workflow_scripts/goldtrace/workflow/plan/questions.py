"""Plan the questions on documents: checked suites, pinned corpora, and the agents' specs."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.answering.documents.catalog import corpus_of_suite, shipped_corpora, shipped_suite_files
from goldtrace.answering.documents.folders import corpus_files, without_links
from goldtrace.answering.documents.suites import SuiteFile, checked_questions, is_suite_file, read_suite_file
from goldtrace.answering.models import BI_ENCODER, CROSS_ENCODER
from goldtrace.answering.question_tasks import CorpusSpec, SuiteChoice
from goldtrace.answering.runner import TrialSettings
from goldtrace.answering.settings import DEFAULT_ANSWERERS
from goldtrace.arms.catalog import description, load_arm, module_name
from goldtrace.errors import InputError, nearest, stop
from goldtrace.io.ids import blob_hash, stable_id
from goldtrace.io.retry import Retry
from goldtrace.io.rows import warn
from goldtrace.score.grading.metrics import DIRECTIONS
from goldtrace.serve.corpus_index import indexed_corpus
from goldtrace.workflow.jobs.answer import AnswererSpec
from goldtrace.workflow.jobs.answer_paid import PaidAnswererSpec
from goldtrace.workflow.plan.arms import ASSISTANT, OWN_ANSWERER, PlannedArm, checked_arm
from goldtrace.workflow.plan.assistants import assistant_spec
from goldtrace.workflow.plan.checking import blaming
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.paid import log_folder, paid_answerers
from goldtrace.workflow.plan.plan import (
    PlannedJob,
    job_code,
    planned,
)
from goldtrace.workflow.plan.sources import cache_folder, slug
from goldtrace.workflow.plan.user_code import (
    content_digest,
    loaded_files,
    path_files,
    python_digest,
    python_path,
    watched_files,
)

ALL = "all"


class Tracks(NamedTuple):
    """A run's arms, by what they are asked."""

    config: Config
    """With the arms on code alone."""
    chosen: Sequence[str] | None
    answerers: dict[str, PlannedArm]
    has_code: bool


def split_tracks(config: Config, chosen: Sequence[str] | None, origin: str) -> Tracks:
    named = {
        name: checked_arm(name, config.arms, origin) for name in (config.arms if chosen is None else chosen)
    }
    answerers = {name: arm for name, arm in named.items() if arm.track == "answerer"}
    on_code = [name for name in named if name not in answerers]
    questions, baseline = config.questions, config.compare.baseline
    if baseline and checked_arm(baseline, config.arms, origin).track == "answerer":
        questions, baseline = replace(questions, baseline=baseline), None
    if questions.corpus and not questions.suites:
        raise InputError(f"{origin}: the corpus has no questions; give a sheet of them as --suite")
    if (answerers or questions != config.questions) and not questions.suites:
        questions = replace(questions, suites=[ALL])
    has_code = bool(config.repos or config.tasks) and (bool(on_code) or not answerers)
    if not has_code and chosen is not None and on_code:
        raise InputError(f"arm '{on_code[0]}' searches code, and the run has only questions; add a REPO")
    if questions.suites:
        names = dict.fromkeys((questions.baseline, *(answerers or DEFAULT_ANSWERERS)))
        answerers = {name: checked_arm(name, config.arms, origin) for name in names}
        if answerers[questions.baseline].track != "answerer":
            raise InputError(f"{origin}: questions.baseline answers no questions; name one that does")
    variants = {name: varied for name, varied in config.compare.variants.items() if name not in answerers}
    config = replace(
        config,
        arms={name: settings for name, settings in config.arms.items() if name not in answerers},
        compare=replace(config.compare, baseline=baseline, variants=variants),
        questions=questions,
    )
    return Tracks(config, None if chosen is None else on_code, answerers, has_code)


def plan_questions(
    config: Config, arms: Mapping[str, PlannedArm], out: Path
) -> tuple[list[PlannedJob], dict[str, Any]]:
    """The jobs on documents, and what the provenance says of them."""
    baseline = config.questions.baseline
    files = list(_chosen(config.questions.suites, config.splits.use))
    corpora = _corpus_specs(files, config.questions.corpus)
    if not corpora:
        raise InputError(f"no question of these suites is in the {config.splits.use} split; choose the other")
    jobs = [planned("read_corpus", spec, corpus=folder) for folder, spec in corpora.items()]
    folders = {spec.name: spec.folder for spec in corpora.values()}
    specs = {
        name: assistant_spec(name, arm, config, out, folders)
        if arm.ranker == ASSISTANT
        else _answerer_spec(name, arm, config, out)
        for name, arm in arms.items()
    }
    # `overall` needs passages for evidence, and agents with a budget.
    is_plain = any(file.is_sheet for file in files) or any(arm.ranker == ASSISTANT for arm in arms.values())
    paid = paid_answerers(specs.values(), corpora.values(), config, out)
    for name, spec in specs.items():
        if name in paid:
            no_trials = replace(spec.trials, budgets=[], ablate=False)
            spec = PaidAnswererSpec(**vars(replace(spec, trials=no_trials)), paid=paid[name])
        imports = [python_path(), path_files()] if spec.loaded else []
        module = "answer_paid" if name in paid else "ask_assistant" * (spec.ranker == ASSISTANT)
        if has_models := bool(spec.settings.get("models")):
            with blaming(f"arms.{name}"):
                for model in (BI_ENCODER, CROSS_ENCODER):
                    model.fetch()
        options = {"environment": "embed" if has_models else "base"}
        jobs.append(planned("answer", spec, module=module, version=imports, options=options, arm=name))
    provenance = {
        "arms": list(arms),
        "baseline": baseline,
        "primary_metric": "holds_answer" if is_plain else "overall",
        "directions": DIRECTIONS,
        "settings": {name: {"ranker": arm.ranker, **arm.settings} for name, arm in arms.items()},
        "descriptions": {name: description(arm.ranker) for name, arm in arms.items()},
        "corpora": [
            {"name": spec.name, "revision": spec.revision, "synthetic": spec.synthetic}
            for spec in corpora.values()
        ],
        "code": {name: spec.code for name, spec in specs.items()},
    }
    return [*jobs, planned("grade", baseline)], provenance


def _answerer_spec(name: str, arm: PlannedArm, config: Config, out: Path) -> AnswererSpec:
    trials = TrialSettings(
        sorted(set(config.questions.budgets)), config.questions.ablate, config.run.timeout_s
    )
    code, retry = job_code("answer", module_name(arm.ranker)), Retry.read(out, "work", "arms", name)
    if arm.ranker != OWN_ANSWERER:
        return AnswererSpec(name, arm.ranker, arm.settings, code, trials, retry, None)
    own, ours = (
        load_arm(OWN_ANSWERER).Settings(**arm.settings),
        (out, cache_folder(config), log_folder(config, out)),
    )
    with blaming(f"arm '{name}'"):
        source = python_digest(own.checked_target(), True, "answerer")
        watched = content_digest(watched_files(own.watch, own.folder, ours, True))
    loaded = loaded_files(name, stable_id(source, watched), *ours)
    settings = arm.settings | {"home": str(own.folder)}  # jobs run in the output folder
    code = stable_id(code, source, watched, loaded["edits"])
    return AnswererSpec(name, arm.ranker, settings, code, trials, retry, loaded)


def _chosen(suites: Sequence[str], split: str) -> Iterator[SuiteFile]:
    """Each file with only the questions that are to be asked."""
    paths = {name: Path(name).expanduser() for name in suites if is_suite_file(name)}
    names = set(suites) - paths.keys()
    files = list(map(read_suite_file, dict.fromkeys(path.resolve() for path in paths.values())))
    shipped = list(map(read_suite_file, shipped_suite_files())) if names else []
    known = {ALL, *(entry["suite"] for file in shipped for entry in file.entries)}
    if unknown := sorted(names - known):
        raise InputError(
            f"unknown suite '{unknown[0]}'; give a YAML or CSV file, or {nearest(unknown[0], known)}"
        )
    files += [f._replace(entries=[e for e in f.entries if {ALL, e["suite"]} & names]) for f in shipped]
    return (file for file in files if file.entries and split in (ALL, file.split))


def _corpus_specs(files: Sequence[SuiteFile], of_sheets: str | None) -> dict[str, CorpusSpec]:
    by_folder: dict[Path, list[SuiteFile]] = {}
    for file in files:
        with blaming(file.path):
            by_folder.setdefault(corpus_of_suite(file, of_sheets), []).append(file)
    specs: dict[str, CorpusSpec] = {}
    places: dict[str, Path] = {}
    for folder, own in by_folder.items():
        name = folder.name if slug(folder.name) not in specs else f"{folder.parent.name}/{folder.name}"
        is_shipped = folder in shipped_corpora().values()
        # The shipped files are checked by the tests, and again by the job.
        if unchecked := [file for file in own if file.path not in shipped_suite_files()]:
            corpus = indexed_corpus(folder).corpus
            for problem in without_links(corpus.problems):
                print(f"warning: {folder}/{problem}", file=sys.stderr)
            for file in unchecked:
                warn(*file.notes)
                list(checked_questions(file, corpus, stop))
        for path, entry in ((file.path, entry) for file in own for entry in file.entries):
            if (first := places.setdefault(entry["id"], path)) != path:
                raise InputError(f"{path}:{entry.line}: {first} has the id '{entry['id']}' too; change one")
        blobs = (f"{path} {blob_hash(file.read_bytes())}" for path, file in corpus_files(folder).items())
        suites = [
            SuiteChoice(
                file.path, blob_hash(file.path.read_bytes()), sorted({e["suite"] for e in file.entries})
            )
            for file in own
        ]
        specs[slug(name)] = CorpusSpec(name, folder, stable_id(*blobs), is_shipped, suites)
    return specs
