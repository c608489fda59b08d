localrules: compare


rule compare:
    message:
        "compare arms"
    input:
        tasks=rules.merge_tasks.output.tasks,
        scores=expand(rules.merge_arm.output.scores, arm=PLAN.arms),
        question_scores=QUESTIONS.if_any(rules.grade.output.scores),
        timings=expand(rules.index.output.timings, repo=PLAN.repos) + expand(rules.merge_arm.output.timings, arm=PLAN.arms),
    output:
        scores="scores.parquet",
        means="means.parquet",
        comparisons="comparisons.parquet",
        timings="timings.parquet",
    log:
        "logs/jobs/compare.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("compare"),
    shell:
        JOB
