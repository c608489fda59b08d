localrules: examples, fit


# Gold comes in here, so nothing that these rules write is an input of run_arm in the same run.
rule examples:
    message:
        "make training examples of {wildcards.repo}"
    input:
        tasks=rules.validate.output.tasks,
        gold=rules.validate.output.gold,
        index=rules.index.output,
        history=rules.history.output,
    output:
        examples="work/repos/{repo}/examples.parquet",
    log:
        "logs/jobs/examples/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("examples"),
    shell:
        JOB


rule fit:
    message:
        "train {wildcards.model}"
    input:
        examples=expand(rules.examples.output.examples, repo=PLAN.repos),
    output:
        # Snakemake takes a model that it has restored for the new one. Only success leaves this.
        touch("work/models/{model}.trained"),
        model=update("models/{model}.npz"),  # so that the earlier one outlives a failed or killed job
    wildcard_constraints:
        model="[^/]+",
    log:
        "logs/jobs/fit/{model}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("fit"),
    threads: 8
    shell:
        JOB
