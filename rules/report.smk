RESULTS = {
    **dict(rules.count_tasks.output.items()),
    **dict(rules.merge_tasks.output.items()),
    **dict(rules.compare.output.items()),
    "rankings": expand(rules.merge_arm.output.rankings, arm=PLAN.arms),
    "outcomes": expand(rules.merge_arm.output.outcomes, arm=PLAN.arms),
    "arm_notes": expand(rules.merge_arm.output.notes, arm=PLAN.arms),
    "steps": expand(rules.merge_traces.output.steps, arm=AGENTS.arms),
    "runs": expand(rules.merge_traces.output.runs, arm=AGENTS.arms),
    **{table: QUESTIONS.if_any(rules.grade.output[table]) for table in ("questions", "trials", "failures")},
    **{
        f"question_{table}": expand(rules.answer.output[table], arm=QUESTIONS.arms)
        for table in ("answers", "steps", "runs", "rankings", "outcomes")
    },
}
FIGURES = [
    *(["forest", "recall", "bcy", "funnel"] if PLAN.arms else []),
    *(["found"] if AGENTS.arms else []),
    *QUESTIONS.if_any("budget_sweep"),
]


localrules: summarise, draw, page


rule summarise:
    message:
        "write summaries"
    input:
        **RESULTS,
    output:
        **QUESTIONS.summaries,
        leaderboard="leaderboard.csv",
        ablations="ablations.parquet",
        markdown="summary.md",
        json="summary.json",
        provenance="provenance.json",
    log:
        "logs/jobs/summarise.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("summarise"),
    shell:
        JOB


rule draw:
    message:
        "draw figures"
    input:
        **RESULTS,
    output:
        svg=expand("figures/{name}.svg", name=FIGURES),
        pdf=expand("figures/{name}.pdf", name=FIGURES),
    log:
        "logs/jobs/draw.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("draw"),
    shell:
        JOB


rule page:
    message:
        "write the report"
    input:
        **RESULTS,
        figures=rules.draw.output.svg,
        summary=rules.summarise.output.json,
    output:
        page="report.html",
    log:
        "logs/jobs/page.log",
    conda:
        "../envs/base.yaml"
    params:
        **PLAN.params("page"),
    shell:
        JOB
