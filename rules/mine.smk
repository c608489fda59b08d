localrules: mine, import_tasks


rule mine:
    message:
        "mine {wildcards.repo}"
    output:
        candidates="work/repos/{repo}/mined/candidates.parquet",
        hunks="work/repos/{repo}/mined/hunks.parquet",
        rejects="work/repos/{repo}/mined/rejects.parquet",
    log:
        "logs/jobs/mine/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("mine"),
    priority: 1  # as are validate and index: every arm waits for them
    shell:
        JOB


# Task files are fingerprinted in the spec, repository by repository, so they are no input.
rule import_tasks:
    message:
        "import tasks of {wildcards.repo}"
    output:
        candidates="work/repos/{repo}/imported/candidates.parquet",
        hunks="work/repos/{repo}/imported/hunks.parquet",
        rejects="work/repos/{repo}/imported/rejects.parquet",
    log:
        "logs/jobs/import_tasks/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("import_tasks"),
    shell:
        JOB
