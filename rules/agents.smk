AGENTS = PLAN.agents
TRACE_OUTPUT = {table: f"work/repos/{{repo}}/arms/{{arm}}/{table}.parquet" for table in ("steps", "runs")}


localrules: seed, run_agent, merge_traces


rule seed:
    message:
        "seed {wildcards.arm} on {wildcards.repo}"
    input:
        requests=rules.validate.output.requests,
        index=rules.index.output,
        files=lambda w: (
            expand(ARM_OUTPUT["rankings"], repo=w.repo, arm=AGENTS.seed_ranker(w.arm))
            if AGENTS.seed_ranker(w.arm)
            else expand(rules.validate.output.gold, repo=w.repo)
        ),
    output:
        seeds="work/repos/{repo}/arms/{arm}/seeds.parquet",
    log:
        "logs/jobs/seed/{repo}/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("seed", AGENTS.seed_spec),
    shell:
        JOB


ruleorder: run_agent > run_arm


rule run_agent:
    message:
        "run {wildcards.arm} on {wildcards.repo}"
    input:
        **ARM_INPUT,
        seeds=lambda w: expand(rules.seed.output, **w) if AGENTS.is_seeded(w.arm) else [],
        models=AGENTS.model_files,
        all_requests=AGENTS.all_requests,
    output:
        **ARM_OUTPUT,
        **TRACE_OUTPUT,
    wildcard_constraints:
        arm=AGENTS.pattern,
    log:
        "logs/jobs/run_agent/{repo}/{arm}.log",
    conda:
        lambda w: "../envs/embed.yaml" if AGENTS.loads_model(w.arm) else "../envs/base.yaml"
    params:
        **PLAN.params("run_agent", AGENTS.run_spec),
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
