from goldtrace.workflow.jobs.report_spec import SUMMARIES

RESULTS = {
    **dict(rules.count_tasks.output.items()),
    **dict(rules.merge_tasks.output.items()),
    **dict(rules.compare.output.items()),
    "rankings": PLAN.each("merge_arm", rules.merge_arm.output.rankings),
    "outcomes": PLAN.each("merge_arm", rules.merge_arm.output.outcomes),
    "arm_notes": PLAN.each("merge_arm", rules.merge_arm.output.notes),
    "steps": PLAN.each("merge_traces", rules.merge_traces.output.steps),
    "runs": PLAN.each("merge_traces", rules.merge_traces.output.runs),
    **{table: PLAN.each("grade", rules.grade.output[table]) for table in ("questions", "trials", "failures")},
    **{
        f"question_{table}": PLAN.each("answer", rules.answer.output[table])
        for table in ("answers", "steps", "runs", "rankings", "outcomes")
    },
}
FIGURES = [
    *(["forest", "recall", "bcy", "funnel"] if PLAN.has("merge_arm") else []),
    *(["found"] if PLAN.has("merge_traces") else []),
    *(["budget_sweep"] if PLAN.has("grade") else []),
]


localrules: summarise, draw, page


rule summarise:
    message:
        "write summaries"
    input:
        **RESULTS,
    output:
        **(SUMMARIES if PLAN.has("grade") else {}),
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
