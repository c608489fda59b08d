import pytest

from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.aliases import Aliases
from goldtrace.index.scope import Scope
from goldtrace.serve.searcher import Searcher
from support.histories import History
from support.stages import ask

CONFIGS = {
    "tsconfig.base.json": """{ // shared
        "$schema": "https://example.org/schema", /* "baseUrl": "no", */
        "compilerOptions": {"paths": {"@ui/*": ["libs/ui/*"],
            "@ui/icons/*": ["art/*"], "db": ["libs/db.ts",],},},
    }""",
    "apps/web/tsconfig.json": '{"extends": "../../tsconfig.base"}',
    "apps/admin/jsconfig.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"~*": ["a/*", "b/*"]}}}',
    "apps/site/tsconfig.json": '{"files": []}',
    "apps/site/tsconfig.app.json": '{"extends": ["@tsconfig/strict", "@acme/presets/vite.json"]}',
    "libs/presets/vite.json": '{"compilerOptions": {"paths": {"@/*": ["${configDir}/src/*"]}}}',
    "loop/tsconfig.json": '{"extends": "./tsconfig", "compilerOptions": {"paths": {"db": 1}, "baseUrl": 2}}',
    "broken/tsconfig.json": '{"compilerOptions": ',
}


@pytest.mark.parametrize(
    ("path", "statement", "modules"),
    [
        ("apps/web/src/a.ts", "@ui/Button.vue", ["libs/ui/Button"]),
        ("apps/web/src/a.ts", "@ui/icons/cart", ["art/cart", "libs/ui/icons/cart"]),
        ("apps/web/src/a.ts", "db", ["libs/db"]),
        ("apps/web/src/a.ts", "react", []),
        ("apps/admin/a.js", "~x", ["apps/admin/src/a/x", "apps/admin/src/b/x", "apps/admin/src/~x"]),
        ("apps/admin/a.js", "db", ["apps/admin/src/db"]),
        ("apps/site/src/a.astro", "@/x", ["apps/site/src/x"]),
        ("loop/a.ts", "db", []),
        ("broken/a.ts", "db", []),
    ],
)
def test_the_nearest_config_says_where_an_import_leads(path, statement, modules):
    assert Aliases(CONFIGS, CONFIGS.get).keys(path, statement) == tuple(f"javascript={m}" for m in modules)


def test_snapshots_and_searches_follow_the_config_of_their_time(tmp_path, stages):
    history = History(tmp_path / "shop")
    files = {f"app/{name}/card.ts": "export const fee = 1\n" for name in ("old", "new")}
    history.commit("Start", files | {"app/Cart.vue": "<script>\nimport '@pay/card' // cart fee\n</script>\n"})
    commits, searcher = [history.head], Searcher(history.folder)
    searcher.search("cart fee")
    for name in ("old", "new", "old"):
        config = '{"compilerOptions": {"paths": {"@pay/*": ["app/NAME/*"]}}}'.replace("NAME", name)
        commits.append(history.commit("Point", {"tsconfig.json": config}))
        expected = {hit.path: hit.score for hit in ask("learned", stages.head_of(history), "cart fee").hits}
        found = {hit.path: hit.score for hit in searcher.search("cart fee").results}
        assert found.keys() >= files.keys()
        assert found == {path: expected[path] for path in found}

    matrices = stages.index(history.folder, commits, Scope(include=["app/"]))
    snapshots = [Snapshot(matrices, commit) for commit in commits]
    targets = [[one.paths[at] for at in one.edges("imports").indices] for one in snapshots]
    assert targets == [[], ["app/old/card.ts"], ["app/new/card.ts"], ["app/old/card.ts"]]
