from goldtrace.index.blobs import BlobParser
from support.histories import shop


def test_after_twenty_commits_mining_and_indexing_parse_only_the_new_blobs(tmp_path, stages, monkeypatch):
    parsed, parse = [], BlobParser.row
    monkeypatch.setattr(BlobParser, "row", lambda *given: parsed.append(given[1].blob) or parse(*given))
    history = shop(tmp_path / "shop", 3)

    def run():
        """The blobs of the snapshots that were indexed."""
        parsed.clear()
        commits = list(dict.fromkeys(stages.validate(history).requests["base_commit"].to_pylist()))
        stages.index(history.folder, commits)
        return {line.split()[2] for at in commits for line in history.git("ls-tree", "-r", at).splitlines()}

    old = run()
    assert sorted(parsed) == sorted(old)
    for letter in "abcdefghijklmnopqrst":
        history.append(f"Round the total of a {letter * 4} basket", "shop/cart.py", "tests/test_cart.py")
    new = run() - old
    assert len(new) == 40
    assert sorted(parsed) == sorted(new)
    run()
    assert parsed == []
