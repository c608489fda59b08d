"""What the plan makes of a model. Its weights are never read here, so these tests need no extra."""

import json
from types import SimpleNamespace

import pytest

from goldtrace.embedding.fetching import fetch_model
from goldtrace.errors import InputError
from goldtrace.workflow.plan.arms import line_up
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.embedding import plan_models
from goldtrace.workflow.plan.loading import make_config, read_config
from support.histories import shop
from support.running import ROOT, goldtrace


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(b"weights")
    config = {"architectures": ["BertModel"], "max_position_embeddings": 512}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def planned(folder, **arms):
    defined = {name: {"ranker": "dense", "model": str(folder)} | settings for name, settings in arms.items()}
    return plan_models(line_up(defined, None, None, "config"))


def cache_of(folder, **settings):
    (space,) = planned(folder, arm=settings).spaces.values()
    return space.cache_key


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "./nowhere"}, "is no folder"),
        ({"revision": "v1"}, "has no revisions"),
        ({"max_length": 513}, "reads 512 tokens"),
        ({"device": "cuda", "dtype": "int8"}, "only on a CPU"),
        ({"ranker": "rerank", "of": ["bm25"]}, "is no cross-encoder"),
    ],
)
def test_settings_that_cannot_work_are_refused(folder, settings, message):
    with pytest.raises(InputError, match=f"arms.arm: .*{message}"):
        planned(folder, arm=settings)


def test_a_folder_needs_weights_and_its_own_code_needs_trust(folder):
    (folder / "modules.json").write_text(json.dumps([{"type": "own.Layer"}]))
    with pytest.raises(InputError, match="trust_remote_code: true"):
        planned(folder, arm={})
    assert planned(folder, arm={"trust_remote_code": True}).arms["arm"].recipe["trust_remote_code"]
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="holds no weights"):
        planned(folder, arm={})


def test_a_missing_model_is_one_line_before_any_work(tmp_path):
    hub = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = goldtrace("run", "--arms", "bm25,dense", "--out", tmp_path / "out", status=2, **hub)
    (line,) = done.stderr.splitlines()
    assert "all-MiniLM-L6-v2 is not cached and cannot be fetched" in line
    assert not (tmp_path / "out").exists()


def test_a_pinned_model_that_is_cached_needs_no_hub(bi_encoder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.HfApi.model_info", lambda *_, **__: pytest.fail("asked the hub"))
    assert fetch_model("sentence-transformers/all-MiniLM-L6-v2", bi_encoder.revision) == bi_encoder


def test_a_cached_model_that_is_still_the_newest_is_not_downloaded_again(bi_encoder, monkeypatch):
    import huggingface_hub

    download, offline = huggingface_hub.snapshot_download, []

    def model_info(_api, _name, revision, **_):
        return SimpleNamespace(sha=bi_encoder.revision if revision == "main" else "0" * 40, siblings=[])

    def watched(name, local_files_only, **options):
        offline.append(local_files_only)
        return download(name, local_files_only=True, **options)

    monkeypatch.setattr("huggingface_hub.HfApi.model_info", model_info)
    monkeypatch.setattr("huggingface_hub.snapshot_download", watched)
    assert fetch_model("sentence-transformers/all-MiniLM-L6-v2", None) == bi_encoder
    assert offline == [True]


def test_the_cache_is_keyed_by_all_that_decides_a_vector_and_nothing_else(folder):
    plain = cache_of(folder)
    for change in (
        {"passage_prompt": "code: "},
        {"max_length": 64},
        {"dtype": "float32"},
        {"device": "cuda"},
    ):
        assert cache_of(folder, **change) != plain
    assert cache_of(folder, query_prompt="find: ", shards=7, batch_size=3, pooling="mean") == plain
    moved = folder.rename(folder.with_name("moved"))
    assert cache_of(moved) == plain
    (moved / "model.safetensors").write_bytes(b"WEIGHTS")
    assert cache_of(moved) != plain


def test_arms_share_jobs_and_only_cuda_asks_for_a_gpu(folder):
    models = planned(folder, a={}, b={"pooling": "mean", "query_prompt": "find: "}, c={"device": "cuda"})
    assert (len(models.conversions), len(models.spaces)) == (1, 2)
    assert [models.options[space.arm]["gpu"] for space in models.spaces.values()] == [0, 1]


def test_under_conda_only_an_agent_that_searches_with_a_model_gets_its_libraries(folder, tmp_path):
    arms = {"dense": {"model": str(folder)}, "rrf": {"of": ["dense", "bm25"]}}
    arms |= {"search_agent": {"search": "rrf"}, "grep_agent": {}}
    config = {"repos": [str(shop(tmp_path / "shop", 1).folder)], "arms": arms, "out": str(tmp_path / "out")}
    jobs = make_plan(make_config(config, "c"), "c").jobs_of("run_agent")
    assert {job.wildcards["arm"]: job.options["environment"] for job in jobs} == {
        "search_agent": "../envs/embed.yaml",
        "grep_agent": "../envs/base.yaml",
    }


def test_prompts_default_to_the_models_own(folder):
    prompts = {"prompts": {"query": "find: ", "document": "", "passage": "text: "}}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    own, none = planned(folder, a={}, b={"query_prompt": "", "passage_prompt": ""}).provenance.values()
    assert (own["query_prompt"], own["passage_prompt"]) == ("find: ", "text: ")
    assert (none["query_prompt"], none["passage_prompt"]) == ("", "")


def test_the_gpu_config_is_valid():
    config = make_config(read_config(ROOT / "config" / "gpu.yaml"), "gpu.yaml")
    assert line_up(config.arms, None, None, "gpu.yaml").arms["dense"].settings["device"] == "cuda"


@pytest.mark.parametrize(("environment", "lock"), [("base", "run"), ("embed", "embed")])
def test_conda_environments_pin_what_the_locks_do(environment, lock):
    pins = read_config(ROOT / "envs" / f"{environment}.yaml")["dependencies"][-1]["pip"]
    assert pins == (ROOT / "requirements" / f"{lock}.txt").read_text().splitlines(), "run `make lock`"
