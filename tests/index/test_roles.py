import pytest

from goldtrace.index.roles import role_of
from goldtrace.index.scope import Scope, subtree

EXAMPLES = {
    "source": "src/app.py src/history.py src/changes/diff.rs lib/contest.go src/testing/fake.py "
    "src/Latest.java "
    "core/src/main/java/com/example/test/Runner.java src/build/plan.rs app/news/views.py src/lock.rs "
    "src/latest/a.py src/jvmMain/kotlin/A.kt",
    "test": "tests/test_app.py a/b_test.go src/a.test.ts src/a.spec.js src/test/java/ATest.java "
    "spec/a_spec.rb A.Tests/Thing.cs test/test-fs.c src/__tests__/a.js conftest.py "
    "app/src/androidTest/java/a/Robot.kt src/commonTest/kotlin/Fakes.kt src/testFixtures/java/Orders.java",
    "fixture": "tests/data/a.json pkg/testdata/a.go tests/fixtures/a.py",
    "example": "examples/a.py benches/a.rs _examples/a/main.go",
    "docs": "README.md docs/conf.py guide/a.rst LICENSE",
    "config": "Cargo.toml setup.py .github/workflows/ci.yml vite.config.ts CMakeLists.txt app/news/list.html"
    " mix.exs Package.swift shop.gemspec",
    "changelog": "CHANGELOG.md CHANGES changelog/12.bugfix.rst .changeset/a.md docs/release-notes/1.md "
    "NEWS.rst AUTHORS CONTRIBUTORS.md .mailmap",
    "lock": "Cargo.lock go.sum web/package-lock.json pnpm-lock.yaml",
    "generated": "dist/a.js a.min.js api/a.pb.go a_pb2.py src/__snapshots__/a.snap Form.Designer.cs",
    "vendored": "vendor/a/b.go third_party/a.c node_modules/a/index.js deps/zlib/a.c",
}


@pytest.mark.parametrize("role", EXAMPLES)
def test_roles(role):
    paths = EXAMPLES[role].split()
    assert {path: role_of(path) for path in paths} == dict.fromkeys(paths, role)


def test_a_subtree_is_that_folder_from_the_root_and_no_pattern():
    scope = Scope([subtree("apps/[id]")])
    assert [path in scope for path in ("apps/[id]/a.ts", "apps/i/a.ts", "x/apps/[id]/a.ts")] == [
        True,
        False,
        False,
    ]
    assert "any/file" in Scope([subtree(".")])
