# Imported tasks come first, and so win over mined ones with the same id.
POSITIVE_SOURCES = {name: getattr(rules, name) for name in ("import_tasks", "mine", "mine_forge", "reproduce")}


localrules: pair


rule pair:
    message:
        "pair {wildcards.repo} with another's queries"
    input:
        own=lambda w: PLAN.outputs_of(POSITIVE_SOURCES, "candidates", w.repo),
        donated=lambda w: PLAN.outputs_of(POSITIVE_SOURCES, "candidates", PLAN.option("pair", "donor")(w)),
    output:
        candidates="work/repos/{repo}/paired/candidates.parquet",
        rejects="work/repos/{repo}/paired/rejects.parquet",
    log:
        "logs/jobs/pair/{repo}.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("pair"),
    shell:
        JOB
