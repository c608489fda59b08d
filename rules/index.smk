localrules: index, history


rule index:
    message:
        "index {wildcards.repo}"
    input:
        requests=rules.validate.output.requests,
    output:
        snapshots="work/repos/{repo}/index/snapshots.parquet",
        files="work/repos/{repo}/index/files.parquet",
        blobs="work/repos/{repo}/index/blobs.parquet",
        chunks="work/repos/{repo}/index/chunks.parquet",
        functions="work/repos/{repo}/index/functions.parquet",
        bags="work/repos/{repo}/index/bags.parquet",
        words="work/repos/{repo}/index/words.parquet",
        terms="work/repos/{repo}/index/terms.parquet",
        links="work/repos/{repo}/index/links.parquet",
        notes="work/repos/{repo}/index/notes.parquet",
        timings="work/repos/{repo}/index/timings.parquet",
    log:
        "logs/jobs/index/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("index"),
    threads: PLAN.parsing_threads
    priority: 1
    shell:
        JOB


rule history:
    message:
        "read the history of {wildcards.repo}"
    input:
        requests=rules.validate.output.requests,
    output:
        commits="work/repos/{repo}/history/commits.parquet",
        paths="work/repos/{repo}/history/paths.parquet",
        ancestors="work/repos/{repo}/history/ancestors.parquet",
    log:
        "logs/jobs/history/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("history"),
    shell:
        JOB
