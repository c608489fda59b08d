localrules: compare


rule compare:
    message:
        "compare arms"
    input:
        tasks=rules.merge_tasks.output.tasks,
        scores=PLAN.each("merge_arm", rules.merge_arm.output.scores),
        question_scores=PLAN.each("grade", rules.grade.output.scores),
        timings=expand(rules.index.output.timings, repo=PLAN.repos) + PLAN.each("merge_arm", rules.merge_arm.output.timings),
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
