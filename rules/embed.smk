# The plan has fetched the models, so none of these jobs needs a network. `runtime` is in minutes.
EMBED = PLAN.embed


wildcard_constraints:
    conversion="[0-9a-f]+",
    space="[0-9a-f]+",
    shard="[0-9]+",


localrules: passages


rule convert:
    message:
        "convert {params.model} to int8"
    output:
        converted=directory("work/converted/{conversion}"),
    log:
        "logs/jobs/convert/{conversion}.log",
    conda:
        "../envs/embed.yaml"
    params:
        **PLAN.params("convert", EMBED.convert_spec),
        model=EMBED.label,
    resources:
        mem_mb=EMBED.need("mem_mb"),
        runtime=30,
    shell:
        JOB


rule passages:
    message:
        "list passages of {wildcards.repo}"
    input:
        index=rules.index.output,
    output:
        passages="work/repos/{repo}/embed/{space}/passages.parquet",
        chunk_keys="work/repos/{repo}/embed/{space}/chunk_keys.parquet",
    log:
        "logs/jobs/passages/{repo}/{space}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("passages", EMBED.passages_spec),
    shell:
        JOB


# Each batch is kept under cache/, undeclared, so that it outlives a job that is killed or rerun.
rule embed:
    message:
        "embed shard {wildcards.shard} with {params.model} for {wildcards.repo}"
    input:
        passages=rules.passages.output.passages,
        converted=EMBED.converted,
    output:
        vectors="work/repos/{repo}/embed/{space}/vectors{shard}.parquet",
    log:
        "logs/jobs/embed/{repo}/{space}/{shard}.log",
    conda:
        "../envs/embed.yaml"
    params:
        **PLAN.params("embed", EMBED.embed_spec),
        model=EMBED.label,
    threads: EMBED.threads
    resources:
        mem_mb=EMBED.need("mem_mb"),
        gpu=EMBED.need("gpu"),
        runtime=240,
    shell:
        JOB


ruleorder: run_model_arm > run_arm


rule run_model_arm:
    message:
        "run {wildcards.arm} on {wildcards.repo}"
    input:
        **ARM_INPUT,
        converted=EMBED.converted,
        chunk_keys=EMBED.of_space("chunk_keys"),
        vectors=EMBED.of_space("vectors"),
    output:
        **ARM_OUTPUT,
    wildcard_constraints:
        arm=EMBED.pattern,
    log:
        "logs/jobs/run_model_arm/{repo}/{arm}.log",
    conda:
        "../envs/embed.yaml"
    params:
        **PLAN.params("run_model_arm", EMBED.arm_spec),
        retry=RETRY,
    threads: EMBED.threads
    resources:
        mem_mb=EMBED.need("mem_mb"),
        gpu=EMBED.need("gpu"),
        runtime=120,
    shell:
        JOB
