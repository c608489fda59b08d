from goldtrace.report.privacy import PublishedNames
from goldtrace.report.results import Results
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.loading import make_config


def published_names(values):
    data = {"repos": ["a/b"], "arms": ["learned"], "sweeps": {"learned": {"model": values}}}
    config = as_plain(make_config(data, "c.yaml"))
    config["compare"]["baseline"] = "learned"
    provenance = {"config": config, "arms": list(config["arms"]), "repositories": []}
    results = Results({}, provenance, {})
    results.tasks = []
    return PublishedNames(results, is_anonymous=False).with_arms(" ".join(config["arms"]))


def test_a_variant_named_after_a_path_is_numbered_and_one_that_the_user_named_is_not():
    assert published_names(["models/secret.npz"]) == "learned learned.variant#1"
    assert published_names({"small": "models/secret.npz"}) == "learned learned.small"
