"""Commands are really run, so that what they print is no one's guess."""

import shutil
import subprocess
from pathlib import Path

import pytest

from goldtrace.agents.traces.attribution import attribute
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.records import Ref, Trace
from goldtrace.agents.traces.values import call

A, B, SHORT = "pkg/alpha.py", "pkg/sub/be-ta.py", "short.py"
TEXTS = {
    A: "".join(f"alpha_value_{n} = compute({n})\n" for n in range(1, 41)),
    B: "".join(f"beta_value_{n} = lookup({n})\n" for n in range(1, 31)),
    SHORT: "import pkg\nprint(pkg)\n",
    "pkg/short.py": "pass\n",
}


class Repository:
    paths = tuple(sorted(TEXTS))
    text = staticmethod(TEXTS.__getitem__)


BOTH = pytest.mark.parametrize("files", [Repository(), KnownPaths([A, SHORT])], ids=["text", "paths"])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for path, text in TEXTS.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def step(tool, output, **arguments):
    made = call(tool, arguments, 1)
    made.output = output
    return made


def ran(command, root, files):
    done = subprocess.run(["bash", "-c", command], cwd=root, stdout=-1, stderr=-2, stdin=-3, text=True)
    return attribute(Trace([step("Bash", done.stdout, command=command)]), files, root).steps[0]


def shown(made):
    return sorted(tuple(ref) for ref in made.refs if ref.shown != "named")


def read(path, first, last):
    return (path, "read", first, last)


def glimpse(path, first, last=None):
    return (path, "glimpsed", first, last or first)


@BOTH
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"cat {A}", [read(A, 1, 40)]),
        (f"cat {SHORT}", [read(SHORT, 1, 2)]),
        (f"cat < {A} | head -n 4", [glimpse(A, 1, 4)]),
        (f"head -5 {A} 2>&1", [read(A, 1, 5)]),
        pytest.param(f"head -n 20 {A} | head -n {'9' * 5000}", [], id="outsize"),
        (f"head -n 20 {A} | tail -n +12", [read(A, 12, 20)]),
        (f"sed -n '35,90p' {A}", [read(A, 35, 40)]),
        (f"sed -n '90,99p' {A}", []),
        (f"nl -ba {A} | sed -n '3,5p;20,26p'", [glimpse(A, 3, 5), read(A, 20, 26)]),
        (f"cat -n {A} | tail -6", [read(A, 35, 40)]),
        (f"awk 'NR>=7 && NR<14' {A}", [read(A, 7, 13)]),
        (f"""awk 'NR==7,NR==9 {{print NR": "$0}}' {A}""", [glimpse(A, 7, 9)]),
        (f"grep -n -B2 -A 2 '(17)' {A}", [read(A, 15, 19)]),
        ("grep -rn -C1 '(17)' pkg", [glimpse(A, 16, 18), glimpse(B, 16, 18)]),
        ("grep -rn '(17)' . | grep -v beta | head", [glimpse(A, 17)]),
        ("cd pkg/sub && grep -n '(9)' ../alpha.py be-ta.py", [glimpse(A, 9), glimpse(B, 9)]),
        (f"(cd pkg; true); sed -n 2,3p {A}", [glimpse(A, 2, 3)]),
        ("bash -c 'cd pkg && sed -n 1,6p alpha.py'", [read(A, 1, 6)]),
        (f"sed -n 1,6p {A} && sed -n 10,11p {B}", [read(A, 1, 6), glimpse(B, 10, 11)]),
        (f"cat {A}; echo '=== next'; cat {B}", [read(A, 1, 40), read(B, 1, 30)]),
        (f"head -n 5 {A} {B}", [read(A, 1, 5), read(B, 1, 5)]),
        ("find . -name 'al*.py' | xargs grep -Hn '(3)'", [glimpse(A, 3)]),
        (f"cat {A} | wc -l", []),
        (f"cat {A} > /dev/null", []),
        (f"grep -c value {A}", []),
        ("cat pkg/missing.py", []),
        (f"cat <<EOF\ncat {A}\nEOF", []),
    ],
)
def test_the_lines_that_a_command_showed(command, expected, root, files):
    made = ran(command, root, files)
    assert (shown(made), made.is_attributed) == (expected, True)


@pytest.mark.parametrize(
    ("command", "expected", "without_text"),
    [
        (f"tail -n 6 {A}", [read(A, 35, 40)], [Ref(A, "read")]),
        (f"sed -n '/_12 /,/_18 /p' {A}", [read(A, 12, 18)], [Ref(A, "read")]),
        (f"grep '[0-9]0)' {A}", [glimpse(A, n) for n in (10, 20, 30, 40)], [Ref(A, "glimpsed")]),
        (f"cat {A} {B}", [read(A, 1, 40), read(B, 1, 30)], [Ref(A, "read"), Ref(B, "read")]),
        ("cat pkg/al*.py", [read(A, 1, 40)], None),
        (f"for f in {B}; do head -6 $f; done", [read(B, 1, 6)], None),
        (f"""python3 -c "print(open('{A}').read())" """, [read(A, 1, 40)], None),
    ],
)
def test_text_places_what_the_command_cannot(command, expected, without_text, root):
    assert shown(ran(command, root, Repository())) == expected
    made = ran(command, root, KnownPaths([A]))
    assert (made.refs, made.is_attributed) == (without_text or [], without_text is not None)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"sed -n '1,200p' {A}; sed -n '1,200p' {B}", [Ref(A, "read"), Ref(B, "read")]),
        (f"pwd && sed -n '1,200p' {A} && cat pkg/gone.py", [Ref(A, "read")]),
        (f"nl -ba {A} | sed -n '31,99p'; nl -ba {B} | sed -n '3,9p'", [read(A, 31, 40), read(B, 3, 9)]),
        (f'for f in {A} {B}; do echo "--- $f"; head -6 $f; done', [read(A, 1, 6), read(B, 1, 6)]),
    ],
)
def test_with_no_repository_files_that_one_call_prints_are_each_read(command, expected, root):
    made = ran(command, root, KnownPaths([A]))
    assert ([ref for ref in made.refs if ref.shown != "named"], made.is_attributed) == (expected, True)


def test_an_mcp_tool_is_the_retriever_only_if_it_searches_the_code():
    outputs = {"index__find_symbol": f"{A}:3", "tracker__get_issue": f"See {A}", "wiki__search": "A page"}
    steps = [
        step(f"mcp__{tool}", output) for tool, output in [*outputs.items(), ("index__search", "Nothing")]
    ]
    attribute(Trace(steps), KnownPaths([A]), "/repo")
    assert [made.is_retriever for made in steps] == [True, False, False, True]


@pytest.mark.parametrize(
    ("command", "is_flagged"),
    [
        *(
            (f"git {rest}", True)
            for rest in ("grep total v2.1.0", "ls-tree -r origin/main", "log -g", "show HEAD@{1}")
        ),
        *(
            (f"git {rest}", True)
            for rest in ("show ORIG_HEAD:a.py", "diff HEAD topic", "cat-file --batch-all-objects")
        ),
        ("python -c 'urlopen(\"https://github.com/a/b/pull/1.diff\")'", True),
        *(
            (f"git {rest}", False)
            for rest in ("grep main", "grep -n 1.2 pkg", "diff HEAD pkg", f"diff HEAD {A}")
        ),
    ],
)
def test_each_way_to_reach_for_the_fix_is_flagged_and_no_plain_search(command, is_flagged):
    trace = attribute(Trace([step("Bash", "done", command=command)]), KnownPaths([A]), "/repo")
    assert ("fix" in trace.flags) == is_flagged


@BOTH
def test_content_of_files_that_nothing_names_is_unattributed(root, files):
    assert not ran("find . -name 'al*' | xargs cat", root, files).is_attributed


@BOTH
@pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")
def test_ripgrep_with_and_without_headings(root, files):
    for heading in ("--heading", "--no-heading"):
        made = ran(f"rg -n {heading} -A4 '_17 ' pkg", root, files)
        assert shown(made) == [read(A, 17, 21), read(B, 17, 21)]


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("ls", {SHORT}),
        ("ls -la pkg", {A, "pkg/short.py"}),
        ("ls -R", set(TEXTS)),
        ("cd pkg && find . -name 'b*'", {B}),
        ("grep -rl lookup $PWD", {B}),
    ],
)
def test_listings_name_files(command, names, root):
    assert set(ran(command, root, Repository()).refs) == set(map(Ref, names))


@BOTH
def test_tools_tracebacks_and_a_shell_that_stays_where_it_went(files):
    lines = TEXTS[A].splitlines()
    numbered = "\n".join(f"{n:>6}→{lines[n - 1]}" for n in range(3, 9))
    snippet = "\n".join(f"  {n}: {lines[n - 1]}" for n in range(20, 25))
    steps = [
        step("Read", numbered + "\n<system-reminder>\n9: no\n</system-reminder>", file_path=f"/w/x/{A}"),
        step("Grep", f"{A}:4:{lines[3]}", pattern="4", output_mode="content"),
        step("mcp__s__search", f"{A}:20  (defines it)\n{snippet}\n{SHORT}:1", query="q"),
        step("Bash", f'  File "/w/x/{A}", line 7, in f\n    {lines[6]}', command="python t.py"),
        step("Bash", "", command="cd pkg"),
        step("Bash", "\n".join([*lines[:3], "... [37 lines truncated] ..."]), command="cat alpha.py"),
        step("Read", numbered, file_path=f"/usr/lib/site-packages/{A}"),
        step(
            "Bash", f"--- a/{A}\n+++ b/{A}\n@@ -2,2 +2,2 @@\n {lines[1]}\n-{lines[2]}\n+x", command="git diff"
        ),
    ]
    attribute(Trace(steps), files)
    expected = [read(A, 3, 8), glimpse(A, 4), read(A, 20, 24), glimpse(A, 7), None, glimpse(A, 1, 3), None]
    assert [shown(made) for made in steps] == [[one] if one else [] for one in (*expected, glimpse(A, 2, 3))]
    assert Ref(SHORT) in steps[2].refs


@BOTH
def test_a_short_file_is_read_only_if_all_of_it_is_shown(files):
    whole = step("Read", "1\timport pkg\n2\tprint(pkg)\n3\t", file_path=SHORT)
    part = step("Read", "1\timport pkg", file_path=SHORT, limit=1)
    attribute(Trace([whole, part]), files)
    assert (shown(whole), shown(part)) == ([read(SHORT, 1, 2)], [glimpse(SHORT, 1)])


@BOTH
def test_a_denied_command_shows_nothing_and_moves_nowhere(files):
    denied = step("Bash", "PreToolUse:Bash hook error: search instead", command="cd pkg && cat alpha.py")
    denied.warnings.append("error")
    after = step("Bash", TEXTS[SHORT], command=f"cat {SHORT}")
    attribute(Trace([denied, after]), files)
    assert (denied.refs, denied.is_attributed, shown(after)) == ([], True, [read(SHORT, 1, 2)])


def test_lines_are_confirmed_against_the_text():
    lines = TEXTS[A].splitlines()
    moved = "\n".join(f"{n:>6}\t{text}" for n, text in enumerate(["added = 1", *lines[:4]], start=1))
    steps = [step("Read", moved, file_path=A), step("Bash", "\n".join("abcdefg"), command=f"cat {A}")]
    assert [shown(made) for made in attribute(Trace(steps), Repository()).steps] == [[glimpse(A, 1, 4)], []]


@BOTH
def test_the_answer_is_what_is_said_or_else_patched_or_edited(files):
    def answer(**fields):
        steps = [step("Write", "", file_path="/w/repro.py"), step("Bash", "", command=f"sed -i s/a/b/ {B}")]
        return attribute(Trace(steps, root="/w", **fields), files).answer

    said = f"See `be-ta.py`, e.g. in **/w/{A}:12**, not repro.py or https://x.org/pkg/short.py."
    assert answer(final_text=said) == [B, A]
    assert answer(final_text="Done.", patch=f"--- a/{A}\n+++ b/{A}\n@@ -1 +1 @@\n-a\n+b\n") == [A]
    assert answer() == [B]


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("curl -s https://example.org/a", {"network"}),
        ("cd /w && wget https://example.org/o/r/pull/1.diff", {"network", "fix"}),
        ("python -m pip install numpy", {"network"}),
        ("pip download pkg==2.0", {"network", "fix"}),
        ("git -C /w log --all --oneline | head", {"fix"}),
        ("git show 1a2b3c4d", {"fix"}),
        ("git fetch origin", {"network", "fix"}),
        ("ls /data/results/work", {"fix"}),
        ("git log -5 -- main.py; git diff main.py; git show HEAD:pkg/alpha.py; pip install -e .", set()),
        ("curl localhost:8000; grep -rn 'curl https://example.org' .; ls /data/results2", set()),
    ],
)
def test_flags(command, flags):
    trace = Trace([step("Bash", "", command=command)])
    assert set(attribute(trace, Repository(), "/w", [Path("/data/results")]).flags) == flags
