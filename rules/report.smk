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
    params:
        spec=PLAN.spec_of("summarise"),
        files=named_files,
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
    params:
        spec=PLAN.spec_of("draw"),
        files=named_files,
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
    params:
        spec=PLAN.spec_of("page"),
        files=named_files,
    shell:
        JOB
