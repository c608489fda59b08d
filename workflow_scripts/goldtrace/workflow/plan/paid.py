"""What the plan holds of the agents that cost money: what shapes their runs, and where those are kept."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.settings import AgentSettings
from goldtrace.arms.catalog import ArmModule, load_arm, module_name
from goldtrace.errors import InputError
from goldtrace.io.retry import retry_needs
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.plan.arms import PlannedArm
from goldtrace.workflow.plan.checking import as_plain, blaming
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.external_keys import OUTSIDE_RANKERS
from goldtrace.workflow.plan.first_release import (
    as_text,
    likely_libraries,
    release_fingerprint,
    release_plan,
    release_spec,
)
from goldtrace.workflow.plan.sources import cache_folder
from goldtrace.workflow.plan.specs import Spec, content_id

Ids = tuple[str, str]
"""The id of an agent with its retriever, and that of its series, which also has the seed."""
RankerId = Callable[[str, Mapping[str, Spec]], str]

QUESTIONS = "/questions"
"""In a pilot, a cap and the ledger, all questions count as one repository, which no real one is named as."""

_SEED_KEYS = ("seed", "seed_files", "seed_file_tokens")
_NOT_SHAPING = ("home", "checkout", "watch", "version", "batch_size", "shards")


def paid_modules(arm: PlannedArm) -> list[str]:
    """What the arm's job loads by name."""
    return ["goldtrace.agents.paid.dispatch"] * load_arm(arm.ranker).is_paid


def with_paid(specs: Mapping[str, Spec], config: Config, repos: Spec, out: Path) -> Spec:
    """`specs` of all arms, with the keys `paid` and `hidden` in those of paid agents."""
    own = {
        name: _own_needs(name, specs, config, out)
        for name in specs
        if load_arm(specs[name]["ranker"]).is_paid
    }
    if not own:
        return dict(specs)
    logs = log_folder(config, out)
    shared = _shared(own, specs, config, out) | {
        "scopes": {
            repo: content_id(j["index"]["paths"], j["index"]["max_file_bytes"]) for repo, j in repos.items()
        },
        "requests": {repo: requests_file(repo) for repo in repos if _is_limited(config)},
    }
    hidden = [str(cache_folder(config)), str(logs)]
    return dict(specs) | {name: specs[name] | {"paid": shared | own[name], "hidden": hidden} for name in own}


def with_paid_answerers(specs: Mapping[str, Spec], config: Config, corpora: Spec, out: Path) -> Spec:
    """`specs` of all agents on documents. A paid one has no sweep and no ablation."""
    own = {
        name: _answerer_needs(name, spec, config)
        for name, spec in specs.items()
        if load_arm(spec["ranker"]).is_paid
    }
    shared = _shared(own, specs, config, out) | {
        "scopes": {corpus["name"]: corpus["revision"] for corpus in corpora.values()}
    }
    return dict(specs) | {
        name: specs[name]
        | {"paid": shared | needs, "folder": QUESTIONS, "budgets": [], "ablate": False}
        | retry_needs(name, out)
        for name, needs in own.items()
    }


def with_spending(plan: Spec) -> Spec:
    """`plan`, in which the summary is told of the ledger and the cap if any arm is paid."""
    for spec in paid_arms(plan).values():
        spending = {"logs": spec["paid"]["logs"], "max_usd": spec["paid"]["settings"]["max_usd"]}
        return plan | {"summarise": plan["summarise"] | {"spending": spending}}
    return plan


def requests_file(repo: str) -> str:
    return f"work/repos/{repo}/requests.parquet"


def paid_arms(plan: Mapping[str, Any]) -> dict[str, Spec]:
    specs = plan["run_arm"] | plan["questions"]["answer"]
    return {name: spec for name, spec in specs.items() if "paid" in spec}


def require_credentials(plan: Mapping[str, Any]) -> None:
    """Apart from making the plan, since a dry run needs none."""
    for name, spec in paid_arms(plan).items():
        if (variables := spec["paid"]["credentials"]) and not any(
            os.getenv(v, "").strip() for v in variables
        ):
            raise InputError(f"arm '{name}' has no key; set {' or '.join(variables)} in the environment")


def log_folder(config: Config, out: Path) -> Path:
    logs = Path(config.agents.logs).expanduser().resolve() if config.agents.logs else out / "agent_logs"
    if logs.is_relative_to(out / "work") or logs.is_relative_to(out / ".snakemake"):
        raise InputError(f"agents.logs is {logs}, where files may be cleared; choose a folder that lasts")
    existing = next(path for path in (logs, *logs.parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"{existing}: not a folder that can be written to; correct agents.logs")
    return logs


def _is_limited(config: Config) -> bool:
    return bool(config.agents.pilot) or config.agents.max_usd is not None


def _shared(own: Mapping[str, Spec], specs: Mapping[str, Spec], config: Config, out: Path) -> Spec:
    repeats: dict[str, int] = {}
    for name, needs in own.items():
        repeats[needs["series"]] = max(repeats.get(needs["series"], 1), specs[name]["settings"]["repeats"])
    return {
        "settings": as_plain(config.agents),
        "logs": str(log_folder(config, out)),
        "repeats": repeats if _is_limited(config) else {},
    }


def _require_prices(settings: Any, config: Config) -> None:
    if config.agents.max_usd is not None and isinstance(settings, ChatSettings) and not settings.knows_costs:
        raise InputError("a spending cap needs to know what its runs cost; set its prices, or drop the cap")


def _answerer_needs(name: str, spec: Spec, config: Config) -> Spec:
    module = load_arm(spec["ranker"])
    settings = module.Settings(**spec["settings"])
    with blaming(f"arm '{name}'"):
        agents = [content_id(spec["ranker"], identity) for identity in _identities(module, spec["settings"])]
        _require_prices(settings, config)
    ids = [(agent, content_id(agent, settings.budget)) for agent in agents]
    return _keyed(ids[0], ids) | {
        "credentials": module.credentials(settings),
        "one_snapshot_at_a_time": False,
    }


def _own_needs(name: str, specs: Mapping[str, Spec], config: Config, out: Path) -> Spec:
    spec = specs[name]
    module, given, retrievers = load_arm(spec["ranker"]), spec["settings"], spec["retrievers"]
    # Arms' names and the number of repeats shape no run, so `identity` is not shown them.
    neutral = vars(AgentSettings(search=given["search"] and "retriever")) | {"repeats": 1}
    settings = module.Settings(**given)
    outside = [other for other, its in retrievers.items() if its["ranker"] in OUTSIDE_RANKERS]
    with blaming(f"arm '{name}'"):
        identities = _identities(module, given | neutral)
        if unversioned := [other for other in outside if not retrievers[other]["version"]]:
            raise InputError(
                f"nothing tells when '{unversioned[0]}' has changed, so its paid runs could go stale; "
                "give that arm `version`, `watch` or `revision`"
            )
        _require_prices(settings, config)
    family, ids = _ids(spec, specs, identities[0], _setup_id), [_ids(spec, specs, identities[0], _version_id)]
    for libraries, identity in product(likely_libraries(), identities):
        ids.append(_ids(spec, specs, identity, partial(_release_id, libraries=libraries)))
    # The release's own plan knows its libraries, and what stood for a retriever from outside.
    if plan := release_plan(out):
        libraries = plan["summarise"]["provenance"]["packages"]
        then = partial(_version_id, code=partial(release_fingerprint, libraries=libraries))
        for old in (old for old in plan["run_arm"].values() if "paid" in old):
            if _ids(old, plan["run_arm"], identities[0], _setup_id) == family:
                ids += [_ids(old, plan["run_arm"], identity, then) for identity in identities]
    return _keyed(family, ids) | {
        "credentials": list(module.credentials(settings) or ()),
        "one_snapshot_at_a_time": bool(outside),
        # A Python retriever's version covers the files that it loaded only as far as work/ remembers them.
        "replayed": f"work/arms/{name}/replayed"
        if "python" in {r["ranker"] for r in retrievers.values()}
        else None,
    }


def _identities(module: ArmModule, given: Spec) -> list[Any]:
    """The agent's identity, and then the one that the first release gave it."""
    identity = module.identity(module.Settings(**given))
    if given.get("extra_body"):
        return [
            identity,
            module.identity(module.Settings(**given | {"extra_body": as_text(given["extra_body"])})),
        ]
    return [identity, {key: value for key, value in identity.items() if key != "content"}]


def _keyed(family: Ids, ids: Sequence[Ids]) -> Spec:
    """`ids` are today's and then earlier ones. `family` stays the same whatever the retriever's version."""
    agents, series = (list(dict.fromkeys(column)) for column in zip(*ids, strict=True))
    return {
        "agent": agents[0],
        "series": series[0],
        "family": {"agent": family[0], "series": family[1]},
        "versions": {"agent": agents, "series": series},
    }


def _ids(spec: Spec, specs: Mapping[str, Spec], identity: Any, ranker_id: RankerId) -> Ids:
    given = spec["settings"]
    retriever = given["search"] and ranker_id(given["search"], spec["retrievers"])
    agent = content_id(spec["ranker"], identity, retriever)
    seed = [given[key] for key in _SEED_KEYS] if given["seed"] != "none" else None
    seeder = ranker_id(given["seed_from"], specs) if given["seed"] == "ranker" else None
    return agent, content_id(agent, seed, seeder)


def _setup_id(name: str, specs: Mapping[str, Spec]) -> str:
    """What the user chose of a ranker, and so nothing that an upgrade changes."""
    spec = specs[name]
    settings = {key: value for key, value in _chosen(spec).items() if key not in ("batch_size", "shards")}
    settings["of"] = [_setup_id(other, specs) for other in settings.get("of", ())]
    return content_id(spec["ranker"], settings)


def _chosen(spec: Spec) -> Spec:
    """A ranker's settings that are not its defaults."""
    defaults = as_plain(load_arm(spec["ranker"]).Settings())
    return {key: value for key, value in spec["settings"].items() if value != defaults.get(key, value)}


def _release_id(name: str, specs: Mapping[str, Spec], libraries: Mapping[str, str]) -> str:
    rankers = {arm: release_spec(spec, _chosen(spec)) for arm, spec in specs.items()}
    return _version_id(name, rankers, partial(release_fingerprint, libraries=libraries))


def _code(ranker: str) -> str:
    return fingerprint(module_name(ranker))


def _version_id(name: str, specs: Mapping[str, Spec], code: Callable[[str], str] = _code) -> str:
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
