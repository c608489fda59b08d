"""Each ends in one line and status 2 before Snakemake starts, with earlier results untouched."""

import json

import pytest

from goldtrace.cli.main import main
from goldtrace.io.manifest import results_manifest
from goldtrace.workflow.folder import MARKER, claim_folder
from support.histories import History, shop
from support.running import stamps


@pytest.fixture
def refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    history = shop(tmp_path / "shop", 2)
    History(tmp_path / "empty")
    history.git("clone", "--quiet", "--depth=1", history.folder.as_uri(), "../shallow")
    (tmp_path / "plain").mkdir()
    claim_folder(tmp_path / "results").close()
    results_manifest(tmp_path / "results").write({"report.html": "earlier"})
    row = {"id": 1, "repo": "shop", "task_type": "issue2code", "query": "Cart", "gold": ["shop/cart.py"]}
    (tmp_path / "lost.jsonl").write_text("\n" + json.dumps(row | {"base_commit": "1" * 40}))
    (tmp_path / "broken.jsonl").write_text(json.dumps(row))

    def refused(*arguments):
        before = stamps(tmp_path)
        assert main(list(arguments)) == 2
        printed = capsys.readouterr()
        assert (printed.out, printed.err.count("\n")) == ("", 1)
        assert stamps(tmp_path) == before
        return printed.err

    return refused


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run shop --arms bm25,repomaps", "unknown arm 'repomaps'; did you mean 'repomap'?"),
        ("run shop --baseline lexcal", "did you mean 'lexical'?"),
        ("run shop --arms rrf", "nothing to fuse"),
        ("run shop --arms ,", "no arm is named"),
        ("run plain", "plain: not a git repository"),
        ("run shop/tests", "with --path tests"),
        ("run ./nowhere", "no such folder"),
        ("run shop@v9", "unknown revision 'v9'"),
        ("run shop@--all", "unknown revision '--all'"),
        ("run empty", "the history is empty"),
        ("run shallow", "git fetch --unshallow"),
        ("run shop --path shpo", "no file is in the included paths (shpo)"),
        ("run a/b --source clones/{owner}/{name}", "no clone at clones/a/b"),
        ("run a/b --source clones/{repo}", "unknown {repo}"),
        ("run file:///no/such/repository.git", "cannot clone"),
        ("run --tasks lost.jsonl", f"lost.jsonl:2: base commit {'1' * 40} is not in shop"),
        ("run --tasks broken.jsonl", "broken.jsonl:1: 'base_commit' is missing"),
        ("run --tasks absent.jsonl", "no such task file"),
        ("run shop --per-kind 0", "nothing to run"),
        ("run shop --per-kind many", "invalid int value"),
        ("run shop --cores 0", "--cores is 0"),
        ("run shop --config absent.yaml", "absent.yaml: cannot be read"),
        ("run shop --profile nowhere", "unknown profile"),
        ("run shop --out lost.jsonl/inside", "not a folder"),
        ("rnu", "did you mean 'run'?"),
        ("export plain", "holds no finished run"),
    ],
)
def test_options(refused, arguments, message):
    assert message in refused(*arguments.split())


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("mine: {max_file: 3}", "c.yaml: unknown key 'mine.max_file'; did you mean 'max_files'?"),
        ("per_kind: 3", "did you mean 'mine.per_kind'?"),
        ("arms: {bm25: {kl: 1}}", "unknown key 'arms.bm25.kl'"),
        ("arms: {bm25: {b: 2}}", "'arms.bm25.b' is '2', but it should be less than or equal to 1"),
        ("arms: {mine: {ranker: bm26}}", "did you mean 'bm25'?"),
        ("arms: {../up: {ranker: bm25}}", "must serve as a file name"),
        ("arms: {a: {ranker: rrf, of: b}, b: {ranker: rrf, of: a}}", "a > b > a"),
        ("mine: {since: last year}", "'mine.since' is 'last year', but it should be a date, written as"),
        ("mine: {since: 2025-01-01, until: 2024-01-01}", "is after"),
        ("mine: {kinds: [code2tests]}", "'code2test'"),
        ("mine: 3", "should be keys with values"),
        ("compare: {primary_metric: recal@5}", "did you mean 'recall@5'?"),
        (
            "compare: {resamples: 100}",
            "none of 8 arms could ever beat the baseline; raise compare.resamples to 160",
        ),
        ("tags: {a: {query: '('}}", "no regular expression"),
        ("mine:\n  seed: 1\n  seed: 2", "c.yaml:3: not valid YAML ('seed' is set twice)"),
        ("mine:\n\tseed: 1", "c.yaml:2: not valid YAML"),
        ("- a list", "not a config"),
    ],
)
def test_config(refused, tmp_path, config, message):
    (tmp_path / "c.yaml").write_text(config)
    assert message in refused("run", "shop", "--config", "c.yaml")


def test_a_password_in_a_url_is_refused_and_not_repeated(refused):
    message = refused("run", "file://user:hunter2@localhost/a/b.git")
    assert "credential helper" in message
    assert "hunter2" not in message


def test_a_folder_of_a_newer_format_is_refused_by_name(refused, tmp_path):
    (tmp_path / "results" / MARKER).write_text('{"format_version": 99}')
    assert f"{tmp_path / 'results'} has format version 99" in refused("run", "shop")


def test_someone_elses_files_are_not_overwritten(refused, tmp_path):
    (tmp_path / "plain" / "summary.md").write_text("mine")
    assert "summary.md: goldtrace did not write it" in refused("run", "shop", "--out", "plain")


def test_a_second_live_run_is_refused(refused, tmp_path):
    with claim_folder(tmp_path / "results"):
        assert "another run is writing here" in refused("run", "shop")
