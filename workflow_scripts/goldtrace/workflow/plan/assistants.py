"""Plan a user's own assistant. Its program is checked and versioned as a retriever's is."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path

from goldtrace.answering.builtin.assistant import KINDS
from goldtrace.answering.runner import TrialSettings
from goldtrace.answering.stored_answers import StoredAnswers
from goldtrace.arms.catalog import load_arm, module_name
from goldtrace.errors import InputError
from goldtrace.io.ids import stable_id
from goldtrace.io.retry import Retry
from goldtrace.workflow.jobs.ask_assistant import AssistantSpec
from goldtrace.workflow.jobs.run_arm import ArmSpec
from goldtrace.workflow.plan.arms import ASSISTANT, PlannedArm, checked_arm
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.external import with_external
from goldtrace.workflow.plan.paid import log_folder
from goldtrace.workflow.plan.plan import job_code
from goldtrace.workflow.plan.sources import cache_folder
from goldtrace.workflow.plan.user_code import content_digest


def assistant_spec(
    name: str, arm: PlannedArm, config: Config, out: Path, folders: Mapping[str, Path]
) -> AssistantSpec:
    if len(kinds := [kind for kind in KINDS if arm.settings[kind]]) != 1:
        raise InputError(f"arm '{name}': set one of {', '.join(KINDS)}")
    if kinds == ["answers"]:
        StoredAnswers(file := Path(arm.settings["answers"]).expanduser().resolve())
        settings, version, program = arm.settings | {"answers": str(file)}, content_digest([file]), None
    else:
        shared = {own.name for own in fields(load_arm(kinds[0]).Settings)} & arm.settings.keys()
        twin = checked_arm(
            name, {name: {"ranker": kinds[0]} | {key: arm.settings[key] for key in shared}}, "the config"
        )
        spec = with_external(
            ArmSpec(name, *twin, config.run), out, cache_folder(config), log_folder(config, out)
        )
        settings = arm.settings | {key: spec.settings[key] for key in shared}
        version, program = spec.version or "", spec.program
    code = stable_id(job_code("ask_assistant", module_name(ASSISTANT)), version)
    trials, retry = TrialSettings([], False, config.run.timeout_s), Retry.read(out, "work", "arms", name)
    return AssistantSpec(name, ASSISTANT, settings, code, trials, retry, None, program, folders)
