# The plan has fetched the models, so none of these jobs needs a network. `runtime` is in minutes.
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
        **PLAN.params("convert"),
        model=PLAN.option("convert", "label"),
    resources:
        mem_mb=PLAN.option("convert", "mem_mb"),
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
        **PLAN.params("passages"),
    shell:
        JOB


# Each batch is kept in the user's cache, undeclared, so that it outlives a job that is killed or rerun.
rule embed:
    message:
        "embed shard {wildcards.shard} with {params.model} for {wildcards.repo}"
    input:
        passages=rules.passages.output.passages,
        converted=PLAN.needed("embed", "converted", rules.convert.output),
    output:
        vectors="work/repos/{repo}/embed/{space}/vectors{shard}.parquet",
    log:
        "logs/jobs/embed/{repo}/{space}/{shard}.log",
    conda:
        "../envs/embed.yaml"
    params:
        **PLAN.params("embed"),
        model=PLAN.option("embed", "label"),
    threads: PLAN.option("embed", "threads")
    resources:
        mem_mb=PLAN.option("embed", "mem_mb"),
        gpu=PLAN.option("embed", "gpu"),
        runtime=240,
    shell:
        JOB


ruleorder: run_model_arm > run_arm


rule run_model_arm:
    message:
        "run {wildcards.arm} on {wildcards.repo}"
    input:
        **arm_input("run_model_arm"),
        **model_input("run_model_arm"),
    output:
        **ARM_OUTPUT,
    wildcard_constraints:
        arm=PLAN.pattern("run_model_arm", "arm"),
    log:
        "logs/jobs/run_model_arm/{repo}/{arm}.log",
    conda:
        "../envs/embed.yaml"
    params:
        **PLAN.params("run_model_arm"),
    threads: PLAN.option("run_model_arm", "threads")
    resources:
        mem_mb=PLAN.option("run_model_arm", "mem_mb"),
        gpu=PLAN.option("run_model_arm", "gpu"),
        runtime=120,
    shell:
        JOB
