# A large repository's index and arms, made in parts. The outputs are those of `index` and `run_arm`.
# `runtime` is in minutes.
SHARD_OUTPUT = {
    table: f"work/repos/{{repo}}/arms/{{arm}}/shards/{{shard}}/{table}.parquet" for table in ARM_OUTPUT
}


localrules: merge_shards


ruleorder: index_shards > index
ruleorder: merge_shards > run_arm


# What it parses goes into the blob cache, undeclared, so that it outlives a job that is killed or rerun.
rule parse_shard:
    message:
        "parse shard {wildcards.shard} of {wildcards.repo}"
    input:
        requests=rules.validate.output.requests,
    output:
        timings="work/repos/{repo}/parsed/{shard}/timings.parquet",
    log:
        "logs/jobs/parse_shard/{repo}/{shard}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("parse_shard"),
    threads: 4
    resources:
        mem_mb=4000,
        runtime=120,
    priority: 1
    shell:
        JOB


rule index_shards:
    message:
        "index {wildcards.repo}"
    input:
        requests=rules.validate.output.requests,
        parsed=lambda w: PLAN.each("parse_shard", rules.parse_shard.output, **w),
    output:
        **{table: str(path) for table, path in rules.index.output.items()},
    wildcard_constraints:
        repo=PLAN.pattern("index_shards", "repo"),
    log:
        "logs/jobs/index_shards/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("index_shards"),
    resources:
        mem_mb=PLAN.option("index_shards", "mem_mb"),
        runtime=120,
    priority: 1
    shell:
        JOB


rule run_shard:
    message:
        "run shard {wildcards.shard} of {wildcards.arm} on {wildcards.repo}"
    input:
        **arm_input("run_shard"),
    output:
        **SHARD_OUTPUT,
    log:
        "logs/jobs/run_shard/{repo}/{arm}/{shard}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("run_shard"),
    resources:
        mem_mb=PLAN.option("run_shard", "mem_mb"),
        runtime=120,
    shell:
        JOB


rule merge_shards:
    message:
        "join the shards of {wildcards.arm} on {wildcards.repo}"
    input:
        **{table: lambda w, path=path: PLAN.each("run_shard", path, **w) for table, path in SHARD_OUTPUT.items()},
    output:
        **ARM_OUTPUT,
    wildcard_constraints:
        repo=PLAN.pattern("index_shards", "repo"),
        arm=PLAN.pattern("merge_shards", "arm"),
    log:
        "logs/jobs/merge_shards/{repo}/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("merge_shards"),
    shell:
        JOB
