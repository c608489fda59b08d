import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from goldtrace.io.parquet import read_table
from support.forge_records import RECORDED, comment, config_of, day, issue, pull, review, run_jobs
from support.forge_server import TOKEN
from support.harm import cut
from support.histories import FIRST_DAY, History
from support.running import ROOT, goldtrace, result_stamps


def many_pulls(count):
    return [pull(n, f"{n:040x}", merged=n) for n in range(1, count + 1)]


def test_a_wider_window_pays_only_for_missing_pages(server, mined):
    server.pulls = many_pulls(400)
    assert mined(since=day(351)[:10]).pulls["number"].to_pylist() == list(range(351, 401))
    assert len(server.requests) == 3  # two pages, and a look for news
    assert mined().pulls.num_rows == 400
    assert len(server.requests) == 3 + 6 + 1
    mined(forge={"refresh": "today"})
    assert len(server.requests) == 10 + 8 + 1


def test_pulls_updated_during_or_after_a_crawl_are_found(server, mined):
    server.pulls = many_pulls(200)
    server.script[2] = lambda: server.pulls[0].update(updatedAt=day(300))
    assert mined().pulls["number"].to_pylist() == list(range(1, 201))
    server.pulls.append(pull(201, "a" * 40, merged=301))
    server.requests.clear()
    server.script.clear()
    assert mined().pulls["number"].to_pylist() == list(range(1, 202))
    assert len(server.requests) == 2


@pytest.mark.skipif(not RECORDED.exists(), reason="the recorded GitHub replies are not at hand")
def test_recorded_replies_are_read(server, mined):
    def recorded(name):
        return json.loads((RECORDED / f"sigmavirus24_github3.py_{name}.json").read_bytes())

    reply = recorded("pulls_235")
    node = pull(235, reply["merge_commit_sha"], author={"__typename": "User", **reply["user"]})
    server.pulls = [node | {"mergedAt": reply["merged_at"], "headRefOid": reply["head"]["sha"]}]
    review(server, server.pulls[0], recorded("pulls_235_comments"))
    found = mined("comment2context")
    first, _, last = found.comments.to_pylist()
    assert (first["path"], first["commit"][:7]) == ("github3/repos/release.py", "47cba93")
    assert (first["written"], first["author"]) == (1_399_062_586, "sigmavirus24")
    assert first["hunk"].startswith("@@ -104,7") and last["body"] == "Done.\n"
    assert list(found.reasons.values()) == ["not_in_history", "not_in_history", "not_a_review"]


def squashed_history(folder, count):
    """Commit n, an hour after the last, rewrites one of twenty modules."""
    history, stream = History(folder), []
    for n in range(count + 1):
        stream.append(
            f"commit refs/heads/trunk\ncommitter A <a@example.invalid> {FIRST_DAY + 3600 * n} +0000"
        )
        stream.append("data <<END\nChange\nEND")
        for module in [n % 20] if n else range(20):
            stream.append(f"M 644 inline shop/part{module}.py\ndata <<END\nrate_{module} = {n}\nEND")
    subprocess.run(
        ["git", "-C", folder, "fast-import", "--quiet"], input="\n".join(stream).encode(), check=True
    )
    return history.git("rev-list", "--reverse", "trunk").split()


@pytest.mark.slow
def test_a_disturbed_crawl_of_2500_pulls_equals_an_undisturbed_one(server, tmp_path):
    commits = squashed_history(tmp_path / "shop", 2500)
    for n in range(1, 2501):
        closes = [issue(5000 + n, f"Wrong rate_{n % 20} for coupon {n}")] if n % 3 else []
        server.pulls.append(pull(n, commits[n], closes=closes, merged=n / 24))
        if n % 100 == 0:
            review(server, server.pulls[-1], [comment(n, commits[n], "Does the refund path need this too?")])
    out = tmp_path / "out"
    config = config_of(server, tmp_path / "shop", out, "issue2code,comment2context", per_kind=30)
    calm = run_jobs(config, tmp_path / "calm")
    calm_requests = len(server.requests)
    assert (calm.pulls.num_rows, calm.comments.num_rows, len(calm.tasks)) == (2500, 25, 30)

    midway, killed = threading.Event(), threading.Event()

    def hang():
        midway.set()
        killed.wait(120)

    server.requests.clear()
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}
    server.script = {
        5: (403, {"Retry-After": 1}, {"message": "You have exceeded a secondary rate limit"}),
        12: (502, {}, "Bad gateway"),
        26: hang,
        40: (200, spent, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}),
    }
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    arguments = ["run", "--config", tmp_path / "config.yaml", "--cores", "1"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "workflow_scripts")}
    command = [sys.executable, "-m", "goldtrace", *arguments]
    with subprocess.Popen(command, env=environment, start_new_session=True, stdout=subprocess.PIPE) as first:
        while not midway.wait(0.1):
            assert first.poll() is None
        os.killpg(first.pid, signal.SIGKILL)
        first.communicate()
    killed.set()
    assert not list(out.glob("work/repos/*/crawl/*.parquet"))

    resumed = goldtrace(*arguments)
    assert "acme/shop: GitHub's rate limit; waiting 1 s" in resumed.stdout
    for name in ("crawl/pulls", "crawl/comments", "forge/candidates", "forge/hunks", "forge/rejects"):
        (path,) = out.glob(f"work/repos/*/{name}.parquet")
        assert read_table(path) == getattr(calm, path.stem)
    assert read_table(out / "tasks.parquet").num_rows == 30
    # Beyond the four that failed, one more request makes up for the half page after the 502.
    assert len(server.requests) == calm_requests + 4 + 1

    before = result_stamps(out), len(server.requests)
    assert "Everything is up to date" in goldtrace(*arguments).stdout
    assert (result_stamps(out), len(server.requests)) == before
    assert TOKEN not in resumed.stdout + resumed.stderr
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        content = (
            str(read_table(path).to_pydict()).encode() if path.suffix == ".parquet" else path.read_bytes()
        )
        assert TOKEN.encode() not in content, path


def test_only_the_pages_that_were_cut_are_fetched_again(server, mined, tmp_path):
    server.pulls = many_pulls(200)
    whole = mined().pulls
    for page, share in zip(sorted(tmp_path.glob("out/cache/**/*.parquet")), (0, 0.5), strict=False):
        cut(page, share)
    server.requests.clear()
    assert mined().pulls == whole
    assert len(server.requests) == 2 + 1  # and a look for news
