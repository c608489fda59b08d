QUESTIONS = PLAN.questions
CORPUS_INDEX = {table: f"work/corpora/{{corpus}}/index/{table}.parquet" for table in QUESTIONS.index_tables}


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
        **PLAN.params("read_corpus", QUESTIONS.corpus_spec),
    shell:
        JOB


ruleorder: answer > merge_arm
ruleorder: answer > merge_traces


# As for a ranker, no gold comes in here. An agent takes seconds, so one job covers all corpora.
rule answer:
    message:
        "ask {wildcards.arm}"
    input:
        asked=expand(rules.read_corpus.output.asked, corpus=QUESTIONS.corpora),
        index=expand(CORPUS_INDEX.values(), corpus=QUESTIONS.corpora),
    output:
        **{table: f"{table}/{{arm}}.parquet" for table in ("answers", "steps", "runs", "rankings", "outcomes")},
        trials="work/arms/{arm}/trials.parquet",
    wildcard_constraints:
        arm=QUESTIONS.pattern,
    log:
        "logs/jobs/answer/{arm}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("answer", QUESTIONS.answer_spec),
    shell:
        JOB


rule grade:
    message:
        "grade the answers"
    input:
        questions=expand(rules.read_corpus.output.questions, corpus=QUESTIONS.corpora),
        index=expand(CORPUS_INDEX.values(), corpus=QUESTIONS.corpora),
        answers=expand(rules.answer.output.answers, arm=QUESTIONS.arms),
        steps=expand(rules.answer.output.steps, arm=QUESTIONS.arms),
        trials=expand(rules.answer.output.trials, arm=QUESTIONS.arms),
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
        **PLAN.params("grade", QUESTIONS.grade_spec),
    shell:
        JOB
