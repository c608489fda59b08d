from goldtrace.answering.documents.records import CORPUS_TABLES

CORPUS_INDEX = {table: f"work/corpora/{{corpus}}/index/{table}.parquet" for table in CORPUS_TABLES}


localrules: read_corpus, answer, grade


rule read_corpus:
    message:
        "read the corpus {wildcards.corpus}"
    output:
        **CORPUS_INDEX,
        **{
            table: f"work/corpora/{{corpus}}/{table}.parquet"
            for table in ("tasks", "gold", "questions", "asked", "notes")
        },
    wildcard_constraints:
        corpus="[^/]+",
    log:
        "logs/jobs/read_corpus/{corpus}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("read_corpus"),
    shell:
        JOB


# As for a ranker, no gold comes in here. An agent takes seconds, so one job covers all corpora.
rule answer:
    message:
        "ask {wildcards.arm}"
    input:
        asked=PLAN.each("read_corpus", rules.read_corpus.output.asked),
        index=PLAN.each("read_corpus", CORPUS_INDEX.values()),
    output:
        **{table: f"{table}/{{arm}}.parquet" for table in ("answers", "steps", "runs", "rankings", "outcomes")},
        trials="work/arms/{arm}/trials.parquet",
    wildcard_constraints:
        arm=PLAN.pattern("answer", "arm"),
    log:
        "logs/jobs/answer/{arm}.log",
    conda:
        lambda wildcards: f"../envs/{PLAN.option('answer', 'environment')(wildcards)}.yaml"
    params:
        **PLAN.params("answer"),
    shell:
        JOB


rule grade:
    message:
        "grade the answers"
    input:
        questions=PLAN.each("read_corpus", rules.read_corpus.output.questions),
        index=PLAN.each("read_corpus", CORPUS_INDEX.values()),
        answers=PLAN.each("answer", rules.answer.output.answers),
        steps=PLAN.each("answer", rules.answer.output.steps),
        trials=PLAN.each("answer", rules.answer.output.trials),
    output:
        questions="questions.parquet",
        trials="trials.parquet",
        failures="failures.parquet",
        scores="work/question_scores.parquet",
    log:
        "logs/jobs/grade.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("grade"),
    shell:
        JOB
