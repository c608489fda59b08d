localrules: reproduce


# Each test run is kept under cache/, which is no output: Snakemake would delete it before a rerun.
rule reproduce:
    message:
        "reproduce failures of {wildcards.repo}"
    output:
        candidates="work/repos/{repo}/reproduced/candidates.parquet",
        hunks="work/repos/{repo}/reproduced/hunks.parquet",
        rejects="work/repos/{repo}/reproduced/rejects.parquet",
        notes="work/repos/{repo}/reproduced/notes.parquet",
        attempts="work/repos/{repo}/reproduced/attempts.parquet",
    log:
        "logs/jobs/reproduce/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("reproduce"),
    shell:
        JOB
