import json
import shutil

import pytest

from goldtrace.workflow.fingerprint import reachable
from goldtrace.workflow.plan.arms import line_up
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.config import DEFAULT_SOURCE
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.locations import parse_location
from goldtrace.workflow.plan.sources import find_sources
from support.histories import shop


def sources(**config):
    return find_sources(make_config(config, "test"))


@pytest.mark.parametrize(
    ("text", "url", "rev"),
    [
        ("owner/name", "https://github.com/owner/name.git", None),
        ("owner/name@release/1.x", "https://github.com/owner/name.git", "release/1.x"),
        (
            "https://me@example.invalid/group/owner/name.git@v1",
            "https://me@example.invalid/group/owner/name.git",
            "v1",
        ),
        ("git@example.invalid:owner/name.git", "git@example.invalid:owner/name.git", None),
    ],
)
def test_remote_locations_are_parsed(text, url, rev):
    assert parse_location(text, DEFAULT_SOURCE) == ("owner/name", rev, None, url)


def test_local_repositories_get_distinct_lasting_names(tmp_path):
    folders = [
        shop(tmp_path / name).folder for name in ("a/app", "b/app", "me@work", "owner+name/repo", "clone")
    ]
    shop_clone = folders[-1] / ".git" / "config"
    shop_clone.write_text(
        shop_clone.read_text() + '[remote "origin"]\nurl = https://u:secret@example.invalid/o/n.git\n'
    )
    found = sources(repos=[*map(str, folders), f"{folders[0]}@trunk"])
    names = ["app", "b/app", "me@work", "owner/name", "o/n"]
    assert {source.folder: source.name for source in found} == dict(zip(folders, names, strict=True))


def test_a_bare_repository_whose_head_names_no_branch_uses_its_only_one(tmp_path):
    history = shop(tmp_path / "shop", 1)
    history.git("init", "--quiet", "--bare", "--initial-branch=main", "../bare.git")
    history.git("push", "--quiet", "../bare.git", "trunk")
    (source,) = sources(repos=[str(tmp_path / "bare.git")])
    assert (source.name, source.head) == ("bare", history.head)


def test_a_url_is_cloned_once_followed_and_usable_offline(tmp_path, capsys):
    history = shop(tmp_path / "shop", 1)
    url, first = history.folder.as_uri(), history.head
    (clone,) = sources(repos=[url])
    later = history.append("Total the cart lazily", "shop/cart.py")
    assert [(s.folder, s.head) for s in sources(repos=[url])] == [(clone.folder, later)]

    shutil.rmtree(history.folder)
    assert sources(repos=[f"{url}@{first}"])[0].head == first
    assert capsys.readouterr().err == ""
    assert sources(repos=[url])[0].head == later
    assert "could not fetch" in capsys.readouterr().err


def test_a_base_commit_that_no_branch_reaches_is_fetched_by_hash(tmp_path):
    history = shop(tmp_path / "owner" / "name", 1)
    hidden = history.head
    history.git("update-ref", "refs/pull/1/head", hidden)
    history.git("reset", "--hard", "HEAD~1")
    row = {
        "id": 1,
        "repo": "owner/name",
        "base_commit": hidden,
        "task_type": "issue2code",
        "query": "q",
        "gold": ["a"],
    }
    (tmp_path / "t.jsonl").write_text(json.dumps(row))
    (source,) = sources(tasks=[str(tmp_path / "t.jsonl")], source=tmp_path.as_uri() + "/{owner}/{name}")
    assert (source.head, source.base_commits) == (None, {hidden: hidden})


def test_yaml_scalars_are_typed_by_the_schema(tmp_path):
    text = "repos:\r\n- {location: a, rev: 1.10, tags: no}\r\nmine:\r\n"
    text += "score: {cutoffs: 7, max_file_chars: null}\r\n"
    (tmp_path / "c.yaml").write_bytes(text.encode("utf-8-sig"))
    config = make_config(read_config(tmp_path / "c.yaml"), "c.yaml")
    assert (config.repos[0].rev, config.repos[0].tags) == ("1.10", ["no"])
    assert (config.mine.per_kind, config.score.cutoffs, config.score.max_file_chars) == (60, [7], None)


def test_fusions_and_baselines_pull_in_the_arms_they_need():
    defined = {"soft": {"ranker": "bm25", "b": "0.3"}, "both": {"ranker": "rrf", "of": ["soft", "grep"]}}
    lineup = line_up(defined, ["both", "lexical", "rrf"], "repomap", "test")
    assert lineup.reported == ["repomap", "both", "lexical", "rrf"]
    assert lineup.arms["soft"] == ("bm25", {"k1": 1.2, "b": 0.3, "unit": "file"})
    assert lineup.arms["rrf"].fuses == ["lexical", "repomap"]
    assert [line_up({}, names, None, "").baseline for names in (["grep", "bm25"], ["grep", "lexical"])] == [
        "bm25",
        "grep",
    ]


def test_a_fingerprint_reaches_what_is_imported_and_no_more():
    modules = reachable("goldtrace.rankers.repomap")
    assert {
        "goldtrace.matching.pagerank",
        "goldtrace.index.words",
        "goldtrace.rankers",
        "scipy",
        "regex",
    } <= modules
    assert not {"goldtrace.rankers.bm25", "goldtrace.tasks.mine.stage", "os", "rank_bm25"} & modules
    assert "tree_sitter_ruby" in reachable("goldtrace.index.blob_cache")


def test_a_stale_module_name_is_an_error():
    with pytest.raises(ModuleNotFoundError, match=r"has no module goldtrace\.gone"):
        reachable("goldtrace.gone")


def test_each_section_of_the_config_reaches_only_the_jobs_that_use_it(tmp_path):
    history = shop(tmp_path / "shop", 1)

    def specs(**config):
        plan = make_plan(
            make_config({"repos": [str(history.folder)], "out": str(tmp_path / "out"), **config}, ""), ""
        )
        rules = {job.rule for job in plan.jobs} - {"summarise", "draw", "page"}  # which show the whole config
        return {rule: plan.jobs_of(rule) for rule in rules}

    plain = specs()

    def changed(**config):
        return {job for job, spec in specs(**config).items() if spec != plain[job]}

    assert (
        changed(
            mine={"max_files": 8},
            arms=[
                "bm25",
                "lexical",
                "grep",
                "repomap",
                "hybrid",
                "learned",
                "rrf",
                "grep_agent",
                "search_agent",
            ],
        )
        == set()
    )
    assert changed(mine={"max_files": 3}) == {"mine"}
    assert changed(splits={"use": "dev"}) == {"validate"}
    assert changed(run={"given": "keep"}) == {"run_arm", "run_agent"}
    assert changed(score={"packed_files": 5}) == {"score"}
    assert changed(compare={"baseline": "grep"}) == {"compare"}
