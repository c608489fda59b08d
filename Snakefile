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
from goldtrace.workflow.wiring import JOB, Wiring

ENGINE = Engine(workflow)

if "study" in config:

    include: "rules/study.smk"

    rule study:
        input:
            expand(rules.part.output, part=STUDY.parts),

else:
    PLAN = Wiring(config, ENGINE)

    workdir: PLAN.out

    wildcard_constraints:
        repo="[^/]+",
        arm="[^/]+",

    include: "rules/common.smk"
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
    include: "rules/questions.smk"
    include: "rules/score.smk"
    include: "rules/compare.smk"
    include: "rules/report.smk"

    # Intermediates are targets too, so that one that has gone missing is remade.
    rule all:
        default_target: PLAN.target == "all"
        input:
            [path for repo in PLAN.repos for path in PLAN.outputs_of(TASK_SOURCES, "candidates", repo)],
            expand([*rules.validate.output, *rules.index.output], repo=PLAN.repos),
            [PLAN.each(name, ARM_OUTPUT.values()) for name in ("run_arm", "run_model_arm", "merge_shards", "run_agent")],
            PLAN.each("score", rules.score.output),
            PLAN.each("overlap", rules.overlap.output),
            rules.count_tasks.output,
            rules.merge_tasks.output,
            PLAN.each("merge_arm", rules.merge_arm.output),
            PLAN.each("merge_traces", rules.merge_traces.output),
            PLAN.each("answer", rules.answer.output),
            PLAN.each("grade", rules.grade.output),
            rules.compare.output,
            rules.summarise.output,
            rules.draw.output,
            rules.page.output,

    rule train:
        default_target: PLAN.target == "train"
        input:
            PLAN.each("fit", rules.fit.output),

    PLAN.guard()

    onstart:
        PLAN.begin()
        ENGINE.lift_rate_limit()
        if not ENGINE.uses_conda:  # there each job must start afresh, in its own environment
            fork_jobs()

    onsuccess:
        PLAN.end()
