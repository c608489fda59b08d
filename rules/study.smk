# Each part is a run of the pipeline with all the cores, which itself redoes only what is stale.
import time

from goldtrace.plan.study import Study
from goldtrace.plan.wiring import one_line_errors, origin_of

with one_line_errors():
    STUDY = Study(config, origin_of(workflow))
FINISHED = str(STUDY.out / "{part}.finished")


rule part:
    message:
        "run the part {wildcards.part}"
    input:
        lambda wildcards: expand(FINISHED, part=STUDY.parts[wildcards.part].needs),
    output:
        touch(FINISHED),
    params:
        commands=lambda wildcards, threads: STUDY.commands(wildcards.part, threads),
        started=time.time(),  # new each time, so that the part is always asked
    threads: workflow.cores
    localrule: True
    shell:
        "{params.commands}"


onstart:
    STUDY.lay_out()
