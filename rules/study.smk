# Each part is a run of the pipeline with all the cores, which itself redoes only what is stale.
import time

from goldtrace.workflow.plan.loading import as_written
from goldtrace.workflow.study import Study
from goldtrace.workflow.wiring import host_python, one_line_errors

with one_line_errors():
    STUDY = Study(as_written(config, ENGINE.config_sources), ENGINE.config_sources.origin)
    if not ENGINE.is_dry_run:
        STUDY.lay_out()
for line in STUDY.left_out:
    logger.warning(line)
FINISHED = str(STUDY.out / "{part}.finished")


rule part:
    message:
        "run the part {wildcards.part}"
    input:
        lambda wildcards: expand(FINISHED, part=STUDY.parts[wildcards.part].needs),
    output:
        touch(FINISHED),
    params:
        python=host_python(),
        commands=lambda wildcards, threads: STUDY.commands(wildcards.part, threads, ENGINE.uses_conda),
        started=time.time(),  # new each time, so that the part is always asked
    threads: workflow.cores
    localrule: True
    shell:
        "exec {params.python:q} -P -m goldtrace.workflow.launch.in_turn $PPID {params.commands:q}"
