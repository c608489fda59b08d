from goldtrace.io.retry import retry_tokens

RETRY = retry_tokens(Path(PLAN.out))
# No gold and no task labels come in here: an arm is run on requests alone.
ARM_INPUT = {
    "requests": rules.validate.output.requests,
    "index": rules.index.output,
    "history": lambda w: expand(rules.history.output, repo=w.repo) if PLAN.reads_history(w.arm) else [],
    "fused": lambda w: expand(ARM_OUTPUT["rankings"], repo=w.repo, arm=PLAN.fused_by(w.arm)),
}
# Later rules name these paths and not a rule, since `run_model_arm` makes them for some arms.
ARM_OUTPUT = {
    table: f"work/repos/{{repo}}/arms/{{arm}}/{table}.parquet"
    for table in ("rankings", "outcomes", "notes", "timings")
}


localrules: check_served, run_arm


# The run job gets its verdict, and not the files.
rule check_served:
    message:
        "check {wildcards.arm} on {wildcards.repo}"
    input:
        dev_files=rules.validate.output.dev_files,
        index=rules.index.output,
    output:
        served="work/repos/{repo}/arms/{arm}/served.parquet",
    log:
        "logs/jobs/check_served/{repo}/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("check_served", PLAN.spec_of("run_arm")),
        retry=RETRY,
    shell:
        JOB


rule run_arm:
    message:
        "run {wildcards.arm} on {wildcards.repo}"
    input:
        **ARM_INPUT,
        served=lambda w: expand(rules.check_served.output, **w) if PLAN.checks_dev_files(w.arm) else [],
    output:
        **ARM_OUTPUT,
    log:
        "logs/jobs/run_arm/{repo}/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("run_arm"),
        retry=RETRY,
    shell:
        JOB
