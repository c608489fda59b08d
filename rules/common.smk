# Paths and inputs that several rules share. More than one rule makes an arm's output, so it goes by path.
ARM_OUTPUT = {
    table: f"work/repos/{{repo}}/arms/{{arm}}/{table}.parquet"
    for table in ("rankings", "outcomes", "notes", "timings")
}
TRACE_OUTPUT = {table: f"work/repos/{{repo}}/arms/{{arm}}/{table}.parquet" for table in ("steps", "runs")}


def arm_input(name):
    """The inputs of a rule that runs an arm. No gold and no task labels are among them."""
    return {
        "requests": rules.validate.output.requests,
        "index": rules.index.output,
        "history": PLAN.needed(name, "history", rules.history.output),
        "fused": PLAN.needed(name, "fused", ARM_OUTPUT["rankings"]),
    }


def model_input(name):
    """The inputs of a rule whose arm may load a model."""
    return {
        "converted": PLAN.needed(name, "converted", rules.convert.output),
        "chunk_keys": PLAN.needed(name, "chunk_keys", rules.passages.output.chunk_keys),
        "vectors": PLAN.needed(name, "vectors", rules.embed.output),
    }
