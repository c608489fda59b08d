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
        **PLAN.params("check_served"),
    shell:
        JOB


rule run_arm:
    message:
        "run {wildcards.arm} on {wildcards.repo}"
    input:
        **arm_input("run_arm"),
        served=PLAN.needed("run_arm", "served", rules.check_served.output),
    output:
        **ARM_OUTPUT,
    log:
        "logs/jobs/run_arm/{repo}/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("run_arm"),
    shell:
        JOB
