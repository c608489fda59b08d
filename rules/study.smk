# Each part is a run of the pipeline with all the cores, which itself redoes only what is stale.
import time

from goldtrace.workflow.deployment import host_python, uses_conda
from goldtrace.workflow.plan.loading import as_written
from goldtrace.workflow.study import Study
from goldtrace.workflow.wiring import one_line_errors, origin_of

with one_line_errors():
    STUDY = Study(as_written(config, workflow.config_settings), origin_of(workflow))
    if not workflow.output_settings.dryrun:
        STUDY.lay_out()
PYTHON = host_python()
FINISHED = str(STUDY.out / "{part}.finished")


rule part:
    message:
        "run the part {wildcards.part}"
    input:
        lambda wildcards: expand(FINISHED, part=STUDY.parts[wildcards.part].needs),
    output:
        touch(FINISHED),
    params:
        commands=lambda wildcards, threads: STUDY.commands(wildcards.part, threads, uses_conda(workflow)),
        started=time.time(),  # new each time, so that the part is always asked
    threads: workflow.cores
    localrule: True
    shell:
        "exec {PYTHON:q} -P -m goldtrace.workflow.launch.in_turn $PPID {params.commands:q}"
