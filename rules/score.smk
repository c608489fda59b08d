localrules: score, overlap, merge_tasks, merge_arm


rule score:
    message:
        "score {wildcards.arm} on {wildcards.repo}"
    input:
        tasks=rules.validate.output.tasks,
        gold=rules.validate.output.gold,
        index=rules.index.output,
        rankings=ARM_OUTPUT["rankings"],
        outcomes=ARM_OUTPUT["outcomes"],
        steps=PLAN.needed("score", "traces", TRACE_OUTPUT["steps"]),
        runs=PLAN.needed("score", "traces", TRACE_OUTPUT["runs"]),
    output:
        scores="work/repos/{repo}/arms/{arm}/scores.parquet",
        rankings="work/repos/{repo}/arms/{arm}/rankings_with_roles.parquet",
        definitions="work/repos/{repo}/arms/{arm}/definitions.parquet",
    log:
        "logs/jobs/score/{repo}/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("score"),
    shell:
        JOB


rule overlap:
    message:
        "match the queries with the gold of {wildcards.repo}"
    input:
        tasks=rules.validate.output.tasks,
        gold=rules.validate.output.gold,
        index=rules.index.output,
    output:
        overlap="work/repos/{repo}/overlap.parquet",
    log:
        "logs/jobs/overlap/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("overlap"),
    shell:
        JOB


rule merge_tasks:
    message:
        "merge tasks"
    input:
        funnel=rules.count_tasks.output.funnel,
        tasks=expand(rules.validate.output.tasks, repo=PLAN.repos) + PLAN.each("read_corpus", rules.read_corpus.output.tasks),
        gold=expand(rules.validate.output.gold, repo=PLAN.repos) + PLAN.each("read_corpus", rules.read_corpus.output.gold),
        overlap=expand(rules.overlap.output.overlap, repo=PLAN.repos),
        rejects=expand(rules.validate.output.rejects, repo=PLAN.repos),
        notes=expand([rules.validate.output.notes, rules.index.output.notes], repo=PLAN.repos)
        + PLAN.each("read_corpus", rules.read_corpus.output.notes),
    output:
        tasks="tasks.parquet",
        gold="gold.parquet",
        overlap="overlap.parquet",
        rejects="rejects.parquet",
        notes="notes.parquet",
    log:
        "logs/jobs/merge_tasks.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("merge_tasks"),
    shell:
        JOB


ruleorder: answer > merge_arm
ruleorder: answer > merge_traces


rule merge_arm:
    message:
        "merge {wildcards.arm}"
    input:
        tasks=rules.merge_tasks.output.tasks,
        rankings=expand(rules.score.output.rankings, repo=PLAN.repos, allow_missing=True),
        definitions=expand(rules.score.output.definitions, repo=PLAN.repos, allow_missing=True),
        outcomes=expand(ARM_OUTPUT["outcomes"], repo=PLAN.repos, allow_missing=True),
        notes=expand(ARM_OUTPUT["notes"], repo=PLAN.repos, allow_missing=True),
        timings=expand(ARM_OUTPUT["timings"], repo=PLAN.repos, allow_missing=True),
        scores=expand(rules.score.output.scores, repo=PLAN.repos, allow_missing=True),
    output:
        rankings="rankings/{arm}.parquet",
        definitions="definitions/{arm}.parquet",
        outcomes="outcomes/{arm}.parquet",
        scores="work/arms/{arm}/scores.parquet",
        notes="work/arms/{arm}/notes.parquet",
        timings="work/arms/{arm}/timings.parquet",
    log:
        "logs/jobs/merge_arm/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("merge_arm"),
    shell:
        JOB
