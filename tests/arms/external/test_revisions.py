"""A `revision` arm runs that revision's code, or fails."""

import json
import subprocess
import sys

import pytest

from goldtrace.arms.external.tracking import GATE_VARIABLE
from support.histories import History, shop

OLD, NEW = "shop/cart.py", "shop/refunds.py"
ARM = "import mylib\nprint(mylib.FIRST)\ndef rank(s, r):\n    return [mylib.FIRST]\n"
FINDER = """\
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {file!r}) if name == "mylib" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def project(home):
    """The committed package ranks OLD first, and the working copy's ranks NEW first."""

    def project(package="src/mylib", **files):
        history = History(home / "project")
        names = {f"bench/{name}.py": text for name, text in {"arm": ARM, **files}.items()}
        history.commit("Rank", {f"{package}/__init__.py": f"FIRST = {OLD!r}\n", **names})
        (history.folder / package / "__init__.py").write_text(f"FIRST = {NEW!r}\n")
        return history.folder

    return project


@pytest.fixture
def first(ask, tmp_path):
    history = shop(tmp_path / "shop", 1)

    def first(folder, **arm):
        (answer,) = ask(history, {"home": str(folder), **arm}, "cart")
        return answer.error or answer.paths[0]

    return first


@pytest.mark.parametrize(("package", "root"), [("src/mylib", "src"), ("mylib", ".")])
def test_the_working_copy_is_on_the_import_path(project, first, monkeypatch, package, root):
    folder = project(package)
    monkeypatch.setenv("PYTHONPATH", root)
    monkeypatch.chdir(folder)
    arm = {"python": f"{folder}/bench/arm.py"}
    assert (first(folder, **arm), first(folder, revision="HEAD", **arm)) == (NEW, OLD)


@pytest.mark.parametrize("way", ["path file", "finder", "copy"])
def test_the_working_copy_is_installed_in_an_environment_inside_it(project, first, way):
    folder = project()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / ".venv"], check=True)
    (site,) = folder.glob(".venv/lib/*/site-packages")
    if way == "copy":
        (site / "mylib.py").write_text(f"FIRST = {NEW!r}\n")
        (site / "mylib-1.dist-info").mkdir()
        (site / "mylib-1.dist-info" / "RECORD").write_text("mylib.py,,\n")
        (site / "mylib-1.dist-info" / "direct_url.json").write_text(json.dumps({"url": folder.as_uri()}))
    else:
        (site / "finder.py").write_text(FINDER.format(file=f"{folder}/src/mylib/__init__.py"))
        (site / "mylib.pth").write_text("import finder\n" if way == "finder" else f"{folder}/src\n")
    arm = {"command": [f"{folder}/.venv/bin/python", "-I", "bench/arm.py", "{query}"]}
    assert (first(folder, **arm), first(folder, revision="HEAD", **arm)) == (NEW, OLD)
    if way == "copy":
        (folder / "src" / "mylib.py").write_text(f"FIRST = {OLD!r}\n")
        (folder / "src" / "mylib" / "__init__.py").unlink()
        assert (first(folder, **arm), first(folder, env={GATE_VARIABLE: "candidate"}, **arm)) == (NEW, OLD)


def test_reading_the_working_copys_code_fails_the_arm(project, first, home):
    code = f"import runpy\nprint(runpy.run_path('{home}/project/src/mylib/__init__.py')['FIRST'])\n"
    folder = project(arm=code)
    error = first(folder, command=["{python}", "bench/arm.py", "{query}"], revision="HEAD")
    assert error.startswith(f"it loaded the working copy's {folder}/src/mylib/__init__.py")


def test_a_file_that_git_does_not_track_belongs_to_every_version(project, first, home):
    folder = project(arm=f"print(open('{home}/project/model.txt').read())\n")
    (folder / "model.txt").write_text(OLD)
    assert first(folder, command=["{python}", "bench/arm.py", "{query}"], revision="HEAD") == OLD


def test_a_path_in_a_shell_line_leads_to_the_revision(project, first):
    folder = project()
    command = ["sh", "-c", f"cut -d \\' -f 2 {folder}/src/mylib/__init__.py", "{query}"]
    assert (first(folder, command=command), first(folder, command=command, revision="HEAD")) == (NEW, OLD)


def test_a_program_is_the_revisions_or_the_arm_fails(project, first, home, monkeypatch):
    folder = project()
    (folder / "search").write_text(f"#!/bin/sh\necho {NEW}\n")
    (folder / "search").chmod(0o755)
    (home / "search").symlink_to(folder / "search")
    monkeypatch.setenv("PATH", f"{home}:/usr/bin:/bin")
    arm = {"command": ["search", "{query}"], "revision": "HEAD"}
    assert "the working copy's" in first(folder, **arm)
    assert first(folder, setup=f"printf '#!/bin/sh\\necho {OLD}' > search; chmod +x search", **arm) == OLD
    assert "nothing of its revision" in first(folder, command=["echo", OLD, "{query}"], revision="HEAD")
