"""Plan the paid agents: the ids under which their runs are kept, and where."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.paid.settings import PaidSpec, RunIds
from goldtrace.agents.settings import AgentSettings
from goldtrace.answering.question_tasks import CorpusSpec
from goldtrace.arms.catalog import ArmModule, load_arm, module_name
from goldtrace.errors import InputError
from goldtrace.index.scope import Scope
from goldtrace.io.retry import Retry
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.jobs.answer import AnswererSpec
from goldtrace.workflow.jobs.answer_paid import PaidAnswererSpec
from goldtrace.workflow.jobs.job import from_json
from goldtrace.workflow.jobs.run_arm import ArmSpec
from goldtrace.workflow.jobs.run_paid_agent import PaidAgentSpec
from goldtrace.workflow.plan.agents import retrievers_of
from goldtrace.workflow.plan.arms import EXTERNAL_RANKERS
from goldtrace.workflow.plan.checking import as_plain, blaming
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.first_release import (
    as_text,
    likely_libraries,
    release_defaults,
    release_fingerprint,
    release_plan,
    release_spec,
)
from goldtrace.workflow.plan.plan import Plan, content_id
from goldtrace.workflow.plan.sources import Source
from goldtrace.workflow.snakemake_internals import STATE_FOLDER

Ids = tuple[str, str]
"""The id of an agent with its retriever, and that of its series, which also has the seed."""
Record = dict[str, Any]
"""What ids are made of: an arm as the first release's plan had it, so that old ids can be made again."""
RankerId = Callable[[str, Mapping[str, Record]], str]

QUESTIONS = "/questions"
"""For a pilot, a cap and the spending, all questions count as one repository. No real one has this name."""

_SEED_KEYS = ("seed", "seed_files", "seed_file_tokens")
_NOT_SHAPING = ("home", "checkout", "watch", "version", "batch_size", "shards")


def paid_agents(
    arms: Mapping[str, ArmSpec], sources: Sequence[Source], config: Config, out: Path
) -> dict[str, PaidSpec]:
    """How each paid agent on code keeps its runs."""
    max_bytes = config.index.max_file_bytes
    scopes = {s.repo.folder: _scope_id(s.entry.paths or config.paths, max_bytes) for s in sources}
    paid = [arm for arm in arms.values() if load_arm(arm.ranker).is_paid]
    requests = {repo: requests_file(repo) for repo in scopes if _is_limited(config)}
    specs = {
        arm.name: replace(_agent_spec(arm, arms, config, out), scopes=scopes, requests=requests)
        for arm in paid
    }
    return _with_repeats(specs, {arm.name: arm.settings["repeats"] for arm in paid}, config)


def _scope_id(scope: Scope, max_bytes: int) -> str:
    """An id of the files that an agent is given. Their roles change none of them."""
    return content_id({"include": list(scope.include), "exclude": list(scope.exclude)}, max_bytes)


def paid_answerers(
    answerers: Iterable[AnswererSpec], corpora: Iterable[CorpusSpec], config: Config, out: Path
) -> dict[str, PaidSpec]:
    """How each paid agent on documents keeps its runs."""
    paid = [spec for spec in answerers if load_arm(spec.ranker).is_paid]
    scopes = {corpus.name: corpus.revision for corpus in corpora}
    specs = {
        spec.arm: replace(_answerer_spec(spec, config, out), scopes=scopes, repo=QUESTIONS) for spec in paid
    }
    return _with_repeats(specs, {spec.arm: spec.settings["repeats"] for spec in paid}, config)


def requests_file(repo: str) -> str:
    return f"work/repos/{repo}/requests.parquet"


def paid_arms(plan: Plan) -> dict[str, PaidAgentSpec | PaidAnswererSpec]:
    """By paid arm, the spec of one of its jobs."""
    kinds = {"run_paid_agent": PaidAgentSpec, "answer_paid": PaidAnswererSpec}
    jobs = {job.wildcards["arm"]: job for job in plan.jobs if job.module in kinds}
    return {arm: from_json(kinds[job.module], job.spec) for arm, job in jobs.items()}


def require_credentials(plan: Plan) -> None:
    """Stop if a paid arm has no API key. It is no part of planning, since a dry run needs none."""
    for name, spec in paid_arms(plan).items():
        variables = spec.paid.credentials
        if variables and not any(os.getenv(variable, "").strip() for variable in variables):
            raise InputError(f"arm '{name}' has no key; set {' or '.join(variables)} in the environment")


def log_folder(config: Config, out: Path) -> Path:
    logs = Path(config.agents.logs).expanduser().resolve() if config.agents.logs else out / "agent_logs"
    if logs.is_relative_to(out / "work") or logs.is_relative_to(out / STATE_FOLDER):
        raise InputError(f"agents.logs is {logs}, where files may be cleared; choose a folder that lasts")
    existing = next(path for path in (logs, *logs.parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"{existing}: not a folder that can be written to; correct agents.logs")
    return logs


def _is_limited(config: Config) -> bool:
    return bool(config.agents.pilot) or config.agents.max_usd is not None


def _with_repeats(
    specs: dict[str, PaidSpec], repeats: Mapping[str, int], config: Config
) -> dict[str, PaidSpec]:
    """The specs, with the most repeats that any arm makes of each series, which a pilot and a cap need."""
    most: dict[str, int] = {}
    for name, spec in specs.items() if _is_limited(config) else ():
        most[spec.series.current] = max(most.get(spec.series.current, 1), repeats[name])
    return {name: replace(spec, repeats=most) for name, spec in specs.items()}


def _require_prices(settings: Any, config: Config) -> None:
    if config.agents.max_usd is not None and isinstance(settings, ChatSettings) and not settings.knows_costs:
        raise InputError("a spending cap needs to know what its runs cost; set its prices, or drop the cap")


def _answerer_spec(spec: AnswererSpec, config: Config, out: Path) -> PaidSpec:
    module = load_arm(spec.ranker)
    settings = module.Settings(**spec.settings)
    with blaming(f"arm '{spec.arm}'"):
        agents = [content_id(spec.ranker, identity) for identity in _identities(module, spec.settings)]
        _require_prices(settings, config)
    ids = [(agent, content_id(agent, settings.budget)) for agent in agents]
    return _keyed(spec.arm, ids[0], ids, settings.credentials, config, out)


def _record(arm: ArmSpec) -> Record:
    record = {
        "ranker": arm.ranker,
        "settings": arm.settings,
        "run": as_plain(arm.run),
        "version": arm.version,
    }
    return record | ({"model_files": arm.model_digests} if arm.model_digests else {})


def _agent_spec(arm: ArmSpec, arms: Mapping[str, ArmSpec], config: Config, out: Path) -> PaidSpec:
    name, module, given = arm.name, load_arm(arm.ranker), arm.settings
    retrievers = {
        other: _record(its)
        | ({"recipe": its.model.recipe, "revision": its.model.revision} if its.model else {})
        for other, its in retrievers_of(arm, arms).items()
    }
    spec, specs = _record(arm) | {"retrievers": retrievers}, {other: _record(arms[other]) for other in arms}
    # Arms' names and the number of repeats shape no run, so `identity` is not shown them.
    neutral = vars(AgentSettings(search=given["search"] and "retriever")) | {"repeats": 1}
    settings = module.Settings(**given)
    external = [other for other, its in retrievers.items() if its["ranker"] in EXTERNAL_RANKERS]
    with blaming(f"arm '{name}'"):
        identities = _identities(module, given | neutral)
        if (
            getattr(settings, "own_tools", False)
            and retrievers.get(given["search"], {}).get("ranker") == "mcp"
        ):
            identities = [identities[0] | {"tools": "own"}]
        if unversioned := [other for other in external if not retrievers[other]["version"]]:
            raise InputError(
                f"nothing tells when '{unversioned[0]}' has changed, so its paid runs could go stale; "
                "give that arm `version`, `watch` or `revision`"
            )
        _require_prices(settings, config)
    family, ids = _ids(spec, specs, identities[0], _setup_id), [_ids(spec, specs, identities[0], _version_id)]
    for libraries, identity in product(likely_libraries(), identities):
        ids.append(_ids(spec, specs, identity, partial(_release_id, libraries=libraries)))
    # The release's own plan knows its libraries, and what stood for an external retriever.
    if plan := release_plan(out):
        libraries = plan["summarise"]["provenance"]["packages"]
        then = partial(_version_id, code=partial(release_fingerprint, libraries=libraries))
        for old in (old for old in plan["run_arm"].values() if "paid" in old):
            if _ids(old, plan["run_arm"], identities[0], _setup_id) == family:
                ids += [_ids(old, plan["run_arm"], identity, then) for identity in identities]
    # A Python retriever's version covers the files that it loaded only as far as work/ remembers them.
    is_python = any(its["ranker"] == "python" for its in retrievers.values())
    return replace(
        _keyed(name, family, ids, settings.credentials, config, out),
        one_snapshot_at_a_time=bool(external),
        replayed=Path("work", "arms", name, "replayed") if is_python else None,
    )


def _identities(module: ArmModule, given: dict[str, Any]) -> list[Any]:
    """The agent's identity, and then the one that the first release gave it."""
    identity = module.identity(module.Settings(**given))
    if given.get("extra_body"):
        return [
            identity,
            module.identity(module.Settings(**given | {"extra_body": as_text(given["extra_body"])})),
        ]
    return [identity, {key: value for key, value in identity.items() if key != "content"}]


def _keyed(
    arm: str, family: Ids, ids: Sequence[Ids], credentials: Sequence[str], config: Config, out: Path
) -> PaidSpec:
    """The spec of an arm whose runs have these `ids`: today's, and then earlier ones."""
    agents, series = (list(dict.fromkeys(column)) for column in zip(*ids, strict=True))
    keys = RunIds(family[0], agents), RunIds(family[1], series)
    retry = Retry.read(out, "work", "arms", arm)
    return PaidSpec(arm, *keys, config.agents, log_folder(config, out), retry, list(credentials))


def _ids(spec: Record, specs: Mapping[str, Record], identity: Any, ranker_id: RankerId) -> Ids:
    given = spec["settings"]
    retriever = given["search"] and ranker_id(given["search"], spec["retrievers"])
    agent = content_id(spec["ranker"], identity, retriever)
    seed = [given[key] for key in _SEED_KEYS] if given["seed"] != "none" else None
    seeder = ranker_id(given["seed_from"], specs) if given["seed"] == "ranker" else None
    return agent, content_id(agent, seed, seeder)


def _setup_id(name: str, specs: Mapping[str, Record]) -> str:
    """What the user chose of a ranker, and so nothing that an upgrade changes."""
    spec = specs[name]
    settings = {key: value for key, value in _chosen(spec).items() if key not in ("batch_size", "shards")}
    settings["of"] = [_setup_id(other, specs) for other in settings.get("of", ())]
    return content_id(spec["ranker"], settings)


def _chosen(spec: Record) -> dict[str, Any]:
    """A ranker's settings that are not its defaults, or not those of the release whose preset it keeps to."""
    module = load_arm(spec["ranker"])
    defaults = as_plain(module.Settings())
    if module.presets:
        defaults |= release_defaults(spec["ranker"], spec["settings"])
    return {key: value for key, value in spec["settings"].items() if value != defaults.get(key, value)}


def _release_id(name: str, specs: Mapping[str, Record], libraries: Mapping[str, str]) -> str:
    rankers = {arm: release_spec(spec, _chosen(spec)) for arm, spec in specs.items()}
    return _version_id(name, rankers, partial(release_fingerprint, libraries=libraries))


def _code(ranker: str) -> str:
    return fingerprint(module_name(ranker))


def _version_id(name: str, specs: Mapping[str, Record], code: Callable[[str], str] = _code) -> str:
    """All that decides an arm's answers. The arms that it fuses go by this too, and not by name."""
    spec = specs[name]
    settings = {key: value for key, value in spec["settings"].items() if key not in _NOT_SHAPING}
    settings["of"] = [_version_id(other, specs, code) for other in settings.get("of", ())]
    if "model_files" in spec or "recipe" in spec:
        settings["model"] = spec.get("model_files") or spec["revision"]
    written = json.dumps(settings, sort_keys=True)
    if home := spec["settings"].get("home"):
        written = written.replace(json.dumps(f"{home}/")[1:-1], "")
    run = {key: value for key, value in spec["run"].items() if key != "timeout_s"}
    return content_id(code(spec["ranker"]), written, spec.get("version"), run)
