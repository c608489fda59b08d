localrules: crawl, mine_forge


# Pages are kept under cache/, undeclared, so that they outlive a job that is killed or rerun.
rule crawl:
    message:
        "crawl {wildcards.repo}"
    output:
        pulls="work/repos/{repo}/crawl/pulls.parquet",
        comments="work/repos/{repo}/crawl/comments.parquet",
        issues="work/repos/{repo}/crawl/issues.parquet",
    log:
        "logs/jobs/crawl/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("crawl"),
    shell:
        JOB


# A tracker's CSV needs no crawl. It is fingerprinted in the spec, so it is no input either.
rule mine_forge:
    message:
        "mine issues and reviews of {wildcards.repo}"
    input:
        pulls=lambda w: PLAN.outputs_of({"crawl": rules.crawl}, "pulls", w.repo),
        comments=lambda w: PLAN.outputs_of({"crawl": rules.crawl}, "comments", w.repo),
        issues=lambda w: PLAN.outputs_of({"crawl": rules.crawl}, "issues", w.repo),
    output:
        candidates="work/repos/{repo}/forge/candidates.parquet",
        hunks="work/repos/{repo}/forge/hunks.parquet",
        rejects="work/repos/{repo}/forge/rejects.parquet",
        evidence="work/repos/{repo}/forge/evidence.parquet",
    log:
        "logs/jobs/mine_forge/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("mine_forge"),
    shell:
        JOB
