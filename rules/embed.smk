# The plan has fetched the models, so none of these jobs needs a network. `runtime` is in minutes.
EMBED = PLAN.embed


wildcard_constraints:
    conversion="[0-9a-f]+",
    space="[0-9a-f]+",
    shard="[0-9]+",


rule convert:
    message:
        "convert {params.model} to int8"
    output:
        converted=directory("work/converted/{conversion}"),
    params:
        spec=EMBED.convert_spec,
        files=named_files,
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
    params:
        spec=EMBED.passages_spec,
        files=named_files,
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
    params:
        spec=EMBED.embed_spec,
        files=named_files,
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
    params:
        spec=EMBED.arm_spec,
        retry=RETRY,
        files=named_files,
    threads: EMBED.threads
    resources:
        mem_mb=EMBED.need("mem_mb"),
        gpu=EMBED.need("gpu"),
        runtime=120,
    shell:
        JOB
