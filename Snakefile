"""goldtrace: mine -> validate -> index -> run -> score -> compare -> report."""

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own source, installed or not.
if (Path(workflow.basedir) / "workflow_scripts").is_dir():
    sys.path.insert(0, str(Path(workflow.basedir) / "workflow_scripts"))

from goldtrace.workflow.launch.forking import fork_jobs
from goldtrace.workflow.snakemake_internals import Engine
from goldtrace.workflow.wiring import JOB, Plan

ENGINE = Engine(workflow)

if "study" in config:

    include: "rules/study.smk"

    rule study:
        input:
            expand(rules.part.output, part=STUDY.parts),

else:
    PLAN = Plan(config, ENGINE)

    workdir: PLAN.out

    wildcard_constraints:
        repo="[^/]+",
        arm="[^/]+",

    include: "rules/mine.smk"
    include: "rules/forges.smk"
    include: "rules/reproduction.smk"
    include: "rules/pairing.smk"
    include: "rules/validate.smk"
    include: "rules/index.smk"
    include: "rules/train.smk"
    include: "rules/run.smk"
    include: "rules/embed.smk"
    include: "rules/shards.smk"
    include: "rules/agents.smk"
    include: "rules/score.smk"
    include: "rules/questions.smk"
    include: "rules/compare.smk"
    include: "rules/report.smk"

    # Intermediates are targets too, so that one that has gone missing is remade.
    rule all:
        default_target: not PLAN.trains_only
        input:
            [path for repo in PLAN.repos for path in PLAN.outputs_of(TASK_SOURCES, "candidates", repo)],
            expand([*rules.validate.output, *rules.index.output], repo=PLAN.repos),
            expand(ARM_OUTPUT.values(), repo=PLAN.repos, arm=PLAN.arms_run),
            expand(rules.score.output, repo=PLAN.repos, arm=PLAN.arms),
            rules.count_tasks.output,
            rules.merge_tasks.output,
            expand(rules.merge_arm.output, arm=PLAN.arms),
            expand(rules.merge_traces.output, arm=AGENTS.arms),
            expand(rules.answer.output, arm=QUESTIONS.arms),
            QUESTIONS.if_any(*rules.grade.output),
            rules.compare.output,
            rules.summarise.output,
            rules.draw.output,
            rules.page.output,

    rule train:
        default_target: PLAN.trains_only
        input:
            expand(rules.fit.output, model=PLAN.models),

    PLAN.guard()

    onstart:
        ENGINE.lift_rate_limit()
        if not ENGINE.uses_conda:  # there each job must start afresh, in its own environment
            fork_jobs()

    onsuccess:
        PLAN.say_goodbye()
