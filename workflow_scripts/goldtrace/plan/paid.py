"""What the plan holds of the agents that cost money: what shapes their runs, and where those are kept."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.settings import AgentSettings, PaidSettings
from goldtrace.arms.catalog import load_ranker, module_name
from goldtrace.errors import InputError
from goldtrace.plan.arms import Arm
from goldtrace.plan.checking import as_plain, blaming
from goldtrace.plan.config import Config
from goldtrace.plan.fingerprint import fingerprint
from goldtrace.plan.outside_keys import OUTSIDE_RANKERS
from goldtrace.plan.sources import cache_folder
from goldtrace.plan.specs import Spec, content_id
from goldtrace.tables.retry import retry_needs

QUESTIONS = "/questions"
"""In a pilot, a cap and the ledger, all questions count as one repository, which no real one is named as."""

_SEED_KEYS = ("seed", "seed_files", "seed_file_tokens")
_NOT_SHAPING = ("home", "checkout", "watch", "version", "batch_size", "shards")


def paid_modules(arm: Arm) -> list[str]:
    """What the arm's job loads by name."""
    return ["goldtrace.agents.paid.dispatch"] * _is_paid(arm.ranker)


def with_paid(specs: Mapping[str, Spec], config: Config, repos: Spec, out: Path) -> Spec:
    """`specs` of all arms, with the keys `paid` and `hidden` in those of paid agents."""
    own = {name: _own_needs(name, specs, config) for name in specs if _is_paid(specs[name]["ranker"])}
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
        if issubclass(load_ranker(spec["ranker"]).Settings, ChatSettings)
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


def _is_paid(ranker: str) -> bool:
    return issubclass(load_ranker(ranker).Settings, PaidSettings)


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
    if config.agents.max_usd is not None and not getattr(settings, "knows_costs", True):
        raise InputError("a spending cap needs to know what its runs cost; set its prices, or drop the cap")


def _answerer_needs(name: str, spec: Spec, config: Config) -> Spec:
    module = load_ranker(spec["ranker"])
    settings = module.Settings(**spec["settings"])
    with blaming(f"arm '{name}'"):
        agent = content_id(spec["ranker"], module.identity(settings))
        _require_prices(settings, config)
    return {
        "agent": agent,
        "series": content_id(agent, settings.budget),
        "credentials": module.credentials(settings),
        "one_snapshot_at_a_time": False,
    }


def _own_needs(name: str, specs: Mapping[str, Spec], config: Config) -> Spec:
    spec = specs[name]
    module, given, retrievers = load_ranker(spec["ranker"]), spec["settings"], spec["retrievers"]
    # Arms' names and the number of repeats shape no run, so `identity` is not shown them.
    neutral = vars(AgentSettings(search=given["search"] and "retriever")) | {"repeats": 1}
    settings = module.Settings(**given)
    outside = [other for other, its in retrievers.items() if its["ranker"] in OUTSIDE_RANKERS]
    with blaming(f"arm '{name}'"):
        identity = module.identity(module.Settings(**given | neutral))
        if unversioned := [other for other in outside if not retrievers[other]["version"]]:
            raise InputError(
                f"nothing tells when '{unversioned[0]}' has changed, so its paid runs could go stale; "
                "give that arm `version`, `watch` or `revision`"
            )
        _require_prices(settings, config)
    agent = content_id(spec["ranker"], identity, given["search"] and _ranker_id(given["search"], retrievers))
    seed = [given[key] for key in _SEED_KEYS] if given["seed"] != "none" else None
    seeder = _ranker_id(given["seed_from"], specs) if given["seed"] == "ranker" else None
    return {
        "agent": agent,
        "series": content_id(agent, seed, seeder),
        "credentials": list(module.credentials(settings) or ()),
        "one_snapshot_at_a_time": bool(outside),
    }


def _ranker_id(name: str, specs: Mapping[str, Spec]) -> str:
    """All that decides an arm's answers. The arms that it fuses go by this too, and not by name."""
    spec = specs[name]
    settings = {key: value for key, value in spec["settings"].items() if key not in _NOT_SHAPING}
    settings["of"] = [_ranker_id(other, specs) for other in settings.get("of", ())]
    if "model_files" in spec or "recipe" in spec:
        settings["model"] = spec.get("model_files") or spec["revision"]
    written = json.dumps(settings, sort_keys=True)
    if home := spec["settings"].get("home"):
        written = written.replace(json.dumps(f"{home}/")[1:-1], "")
    run = {key: value for key, value in spec["run"].items() if key != "timeout_s"}
    return content_id(fingerprint(module_name(spec["ranker"])), written, spec.get("version"), run)
