TASK_SOURCES = POSITIVE_SOURCES | {"pair": rules.pair}


localrules: validate, count_tasks


rule validate:
    message:
        "validate {wildcards.repo}"
    input:
        candidates=lambda w: PLAN.outputs_of(TASK_SOURCES, "candidates", w.repo),
        hunks=lambda w: PLAN.outputs_of(TASK_SOURCES, "hunks", w.repo),
        rejects=lambda w: PLAN.outputs_of(TASK_SOURCES, "rejects", w.repo),
        notes=lambda w: PLAN.outputs_of(TASK_SOURCES, "notes", w.repo),
    output:
        tasks="work/repos/{repo}/tasks.parquet",
        gold="work/repos/{repo}/gold.parquet",
        requests="work/repos/{repo}/requests.parquet",
        dev_files="work/repos/{repo}/dev_files.parquet",
        rejects="work/repos/{repo}/rejects.parquet",
        notes="work/repos/{repo}/notes.parquet",
    log:
        "logs/jobs/validate/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("validate"),
    threads: PLAN.parsing_threads
    priority: 1
    shell:
        JOB


# Snakemake removes a job's outputs as it starts. Every published file waits for this job, so a run
# that finds no task leaves the earlier ones in place.
rule count_tasks:
    message:
        "count tasks"
    input:
        tasks=expand(rules.validate.output.tasks, repo=PLAN.repos),
        gold=expand(rules.validate.output.gold, repo=PLAN.repos),
        rejects=expand(rules.validate.output.rejects, repo=PLAN.repos),
    output:
        funnel="work/funnel.parquet",
    log:
        "logs/jobs/count_tasks.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("count_tasks"),
    shell:
        JOB
