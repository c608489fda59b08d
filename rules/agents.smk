localrules: seed, run_agent, merge_traces


rule seed:
    message:
        "seed {wildcards.arm} on {wildcards.repo}"
    input:
        requests=rules.validate.output.requests,
        index=rules.index.output,
        # A ranker's rankings, or else, for the oracle and the random control, the gold.
        rankings=PLAN.needed("seed", "rankings", ARM_OUTPUT["rankings"]),
        gold=PLAN.needed("seed", "gold", rules.validate.output.gold),
    output:
        seeds="work/repos/{repo}/arms/{arm}/seeds.parquet",
    log:
        "logs/jobs/seed/{repo}/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("seed"),
    shell:
        JOB


ruleorder: run_agent > run_arm


rule run_agent:
    message:
        "run {wildcards.arm} on {wildcards.repo}"
    input:
        **arm_input("run_agent"),
        **model_input("run_agent"),
        seeds=PLAN.needed("run_agent", "seeds", rules.seed.output),
        # A pilot and a spending cap are shared out over all repositories.
        all_requests=PLAN.needed("run_agent", "all_requests", rules.validate.output.requests),
    output:
        **ARM_OUTPUT,
        **TRACE_OUTPUT,
    wildcard_constraints:
        arm=PLAN.pattern("run_agent", "arm"),
    log:
        "logs/jobs/run_agent/{repo}/{arm}.log",
    conda:
        PLAN.option("run_agent", "environment")  # embed.yaml if it searches with a model, or else base.yaml
    params:
        **PLAN.params("run_agent"),
    shell:
        JOB


rule merge_traces:
    message:
        "merge the traces of {wildcards.arm}"
    input:
        steps=expand(TRACE_OUTPUT["steps"], repo=PLAN.repos, allow_missing=True),
        runs=expand(TRACE_OUTPUT["runs"], repo=PLAN.repos, allow_missing=True),
    output:
        steps="steps/{arm}.parquet",
        runs="runs/{arm}.parquet",
    log:
        "logs/jobs/merge_traces/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("merge_traces"),
    shell:
        JOB
