"""Every shell block of the manual is checked, and run unless support/manual/excuses.py says why not."""

import re
import shlex
from contextlib import suppress
from functools import cache

import pytest

from goldtrace.cli.main import main
from support.manual.commands import checked, statements
from support.manual.excuses import excuse
from support.manual.pages import Page, blocks, pages
from support.manual.parsers import RefusedError
from support.manual.reader import NEEDING_NO_RUN, Reader
from support.running import ROOT

_CALL = re.compile(r"(?:^|[ /])(goldtrace [\w-]+|snakemake)", re.MULTILINE)
_MENTION = re.compile(r"(goldtrace|snakemake|make|python3? (benchmarks|scripts)/\S+) .+")


def _marked_for_running(block):
    """Slow if it starts the pipeline, or reads a run."""
    is_slow = any(call not in NEEDING_NO_RUN for call in _CALL.findall(block.text))
    return pytest.param(block, id=str(block), marks=[pytest.mark.slow] * (is_slow or _loads_torch(block)))


def _marked_for_checking(block):
    return pytest.param(block, id=str(block), marks=[pytest.mark.slow] * _loads_torch(block))


def _loads_torch(block):
    """Whether a script must import PyTorch, which takes seconds, to reach its parser."""
    scripts = [ROOT / name for name in re.findall(r"\S+\.py\b", block.text)]
    return any(path.is_file() and b"\nimport torch" in path.read_bytes() for path in scripts)


@cache
def _examined(block):
    return [(line, [checked(text, block) for text in line.commands]) for line in statements(block.text)]


def _made_up(text):
    return Page(ROOT / "docs" / "made-up.md", text).blocks[-1]


@pytest.mark.parametrize("block", [_marked_for_checking(block) for block in blocks("sh")])
def test_each_command_is_one_that_its_program_accepts(block):
    assert _examined(block)


@pytest.mark.parametrize("block", [_marked_for_running(block) for block in blocks("sh")])
def test_each_command_that_can_run_offline_runs(block, tmp_path, finished_run):
    lines = [(line, commands, excuse(commands, block)) for line, commands in _examined(block)]
    if all(reason for _, _, reason in lines):
        pytest.skip(f"checked and not run: {lines[-1][2]}")
    reader = Reader(tmp_path, finished_run)
    reader.save_files_of(block.page)
    for line, commands, reason in lines:
        if reason:
            print(f"checked and not run, since {reason}: {line.text}")
        else:
            # An arm that fails leaves the exit status at 0.
            assert " failed on " not in reader.follow(line, commands, block)


@pytest.mark.slow
@pytest.mark.parametrize("block", [b for b in blocks("python") if "\nprint(" in b.text], ids=str)
def test_each_python_example_that_prints_does(block, tmp_path, finished_run):
    reader = Reader(tmp_path, finished_run)
    reader.provide_run()
    assert reader.shell(f"python -c {shlex.quote(block.text)}").strip()


@pytest.mark.parametrize("page", pages(), ids=str)
def test_each_command_in_a_sentence_has_real_flags(page):
    anywhere, wrong = _made_up("```sh\n```"), []
    for span in dict.fromkeys(filter(_MENTION.fullmatch, page.spans)):
        try:
            checked(span.replace("goldtrace COMMAND", "goldtrace run"), anywhere)
        except RefusedError as error:
            if not re.search("are required|expected .* argument", str(error)):  # it may name just a part
                wrong.append(f"{span}: {error}")
    assert wrong == []


def test_every_command_and_flag_is_in_the_manual_and_every_listed_flag_exists(capsys):
    def help_of(*words):
        with suppress(SystemExit):
            main([*words, "--help"])
        return capsys.readouterr().out

    def flags_in(text):
        return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))

    manual = "".join(page.text for page in pages())
    commands = re.findall(r"^    (\w+)", help_of(), re.MULTILINE)
    flags = flags_in("".join(map(help_of, commands)))
    assert "run" in commands and "--arms" in flags
    assert [name for name in commands if f"goldtrace {name}" not in manual] == []
    assert flags - flags_in(manual) == set()
    assert flags_in(" ".join(row[0] for page in pages() for row in page.rows("Option"))) - flags == set()


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("goldtrace run . --armz bm25", "unrecognized arguments: --armz"),
        ("goldtrace run . --per 3", "unrecognized arguments: --per"),
        ("goldtrace run . --split half", "invalid choice"),
        ("goldtrace run a/b --arms bm26", "unknown arm"),
        ("goldtrace run a/b --kinds commit2cod", "mine.kinds"),
        ("goldtrace run --suite kore", "no suite kore"),
        ("goldtrace run --config config/none.yaml", "config/none.yaml does not exist"),
        ("cat x | sudo .venv/bin/goldtrace serach -", "unknown command"),
        ("python -m goldtrace list --all", "unrecognized arguments"),
        ("python -m goldtrace.none", "no module"),
        ("python benchmarks/none.py", "does not exist"),
        ("python benchmarks/search_speed.py CLONE --revision x", "unrecognized arguments"),
        ("snakemake --corez 2", "unrecognized arguments"),
        ("snakemake --cores 2 -- trian", "no rule trian"),
        ("snakemake --cores 2 --config sauce=x", "sauce"),
        ("make tset", "no target tset"),
        ("make ARGS='--armz bm25'", "unrecognized arguments"),
        ("goldtrace run 'unclosed", "not valid shell"),
    ],
)
def test_a_wrong_command_is_refused(command, complaint):
    with pytest.raises(RefusedError, match=complaint):
        _examined(_made_up(f"```sh\n{command}\n```"))


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ("    goldtrace run ~/code/app --path a --split dev --per-kind 3 --baseline grep", None),
        ("```console\n$ pytest | goldtrace search -\nsrc/cart.py:1\n```", None),
        ("    goldtrace run acme/shop@v1", "it needs the network"),
        ("    goldtrace run . --sdm conda", "it builds conda environments"),
        ("    snakemake --cores N --configfile config/study.yaml", "it is a study of public repositories"),
        ("    goldtrace run . --arms bm25,dense", "it downloads a model"),
        ("```yaml\narms: [claude_code]\n```\n    goldtrace run . --config c.yaml", "it calls a paid model"),
    ],
)
def test_a_command_is_excused_only_for_a_reason(page, reason):
    ((_, commands),) = _examined(block := _made_up(page))
    assert excuse(commands, block) == reason
