"""A reader of the manual: an empty home, a copy of the checkout, and a stand-in for each input named."""

import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

from goldtrace.answering.documents.catalog import shipped_corpora
from support.histories import History
from support.logs import Session
from support.manual.commands import PIPELINES, config_text
from support.running import ROOT, copy_checkout

NEEDING_NO_RUN = tuple(
    f"goldtrace {name}"
    for name in (
        "ask",
        "hook",
        "list",
        "mcp",
        "plugin",
        "score",
        "search",
        "try",
        "validate",
        "--help",
        "--version",
    )
)

_TOPICS = ("coupon", "currency", "shipping", "discount", "voucher", "invoice", "receipt", "deposit")
_TASK = {"id": "bug-17", "query": "Totals round up in the cart", "files": ["src/cart.py"]}
_PATCH = "diff --git a/src/cart.py b/src/cart.py\n--- a/src/cart.py\n+++ b/src/cart.py\n@@ -1 +1 @@\n-a\n+b\n"
_LOG = {
    "instance_id": "bug-17",
    "info": {"mini_version": "1", "exit_status": "Submitted", "submission": _PATCH},
    "messages": [
        {"role": "assistant", "content": "```bash\ncat src/cart.py\n```"},
        {"role": "user", "content": "def cart_total(items):\n    return sum(items)\n"},
    ],
}
_SUITE = {"corpus": "api", "questions": [{"question": "Is there a dress code?", "abstain": True}]}


def tiny_repository(folder, subtree=""):
    """Each change is a real fix, whose test fails without it."""
    history = History(folder)
    files = {
        "src/cart.py": "def cart_total(items):\n    return sum(items)\n",
        "tests/test_cart.py": "import cart\n",
    }
    files |= {"shop/cart.py": "# Totals round up.\nTOTAL = 0\n", "shop/prices.py": "CENTS = 100\n"}
    for topic in ("", *_TOPICS):
        if topic:
            files["src/cart.py"] += f"\n\ndef missing_{topic}():\n    return None\n"
            files["tests/test_cart.py"] += f"\n\ndef test_{topic}():\n    assert not cart.missing_{topic}()\n"
        title = f"Handle a missing {topic} in the cart" if topic else "Start the shop"
        history.commit(title, {str(Path(subtree, name)): text for name, text in files.items()})
    return history


class Reader:
    """`finished_run` gives an output folder, for commands that read one which their block did not make."""

    def __init__(self, home, finished_run=None):
        self.home, self.folder, self._finished_run = home, home / "work" / "goldtrace", finished_run
        tiny_repository(self.folder)
        copy_checkout(self.folder)
        for name in ("docs", "examples"):
            shutil.copytree(ROOT / name, self.folder / name)
        _write(self.folder / ".git/info/exclude", "/*\n!/src\n!/shop\n!/tests\n")  # keeps a search small
        for name in ("goldtrace", "snakemake", "pytest", "python", "python3"):
            module = "" if name.startswith("python") else f"-m {name}"
            shim = self.folder / ".venv" / "bin" / name
            _write(shim, f'#!/bin/sh\nexec "{sys.executable}" {module} "$@"\n').chmod(0o755)

    def follow(self, statement, commands, block):
        text = statement.text
        for command in commands:
            if command.arguments:
                self._provide(command, block)
            text = text.replace(command.text, re.sub(r" N\b", " 1", command.text) + _economies(command))
        return self.shell(text)

    def save_files_of(self, page):
        for block in page.blocks:
            if block.saved_as:
                _write(self.folder / block.saved_as, block.text)

    def provide_run(self, name="results"):
        if not (self.folder / name).exists():
            shutil.copytree(self._finished_run(), self.folder / name, symlinks=True)

    def shell(self, text):
        environment = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(self.folder / ".venv" / "bin"), os.environ["PATH"]]),
            "PYTHONPATH": str(self.folder / "workflow_scripts"),
            # Should a rule miss that a command needs the network, it fails and does not go there.
            "GIT_ALLOW_PROTOCOL": "file",
            "HF_HUB_OFFLINE": "1",
            # An empty home would have every run list the machine's fonts again.
            "MPLCONFIGDIR": str(Path(os.environ["GOLDTRACE_CACHE"], "matplotlib")),
        }
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8", "timeout": 900}
        done = subprocess.run(["bash", "-c", text], cwd=self.folder, env=environment, **options)
        assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"
        return done.stdout

    def _provide(self, command, block):
        given = vars(command.arguments)
        if command.program in PIPELINES:
            self._provide_for_pipeline(command, block)
        elif command.program == "goldtrace compare":
            for name in given["folders"]:
                self.provide_run(Path(name).parts[0])
        elif command.program == "goldtrace sessions":
            self.provide_run()  # its own folder lies in that one
            session = Session(str(self.folder)).asks("Round the cart total to the nearest cent")
            project = self.home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.folder))
            project.mkdir(parents=True)
            session.edits("src/cart.py", "return sum(items)").says().save(project / "one.jsonl")
        elif command.program not in NEEDING_NO_RUN:
            self.provide_run(given.get("folder") or given.get("out") or "results")
        else:
            for path in self._missing(given.get("tasks"), given.get("files")):
                _write(path, json.dumps(_SUITE if path.suffix == ".yaml" else _TASK | self._place()))
            for path in self._missing(_values(command, "--run")):
                ranking = "bug-17 Q0 src/cart.py 1 1 mine" if path.suffix == ".trec" else json.dumps(_TASK)
                _write(path, ranking)
            for path in self._missing(_values(command, "--logs")):
                _write(path / "bug-17.traj.json", json.dumps(_LOG))
            for path in self._missing(given.get("repo")):
                tiny_repository(path)
            if given.get("corpus") not in shipped_corpora():
                for path in self._missing(given.get("corpus")):
                    shutil.copytree(shipped_corpora()["api"], path)

    def _provide_for_pipeline(self, command, block):
        config = command.config
        for path in self._missing(command.config_file):
            _write(path, config_text(command.config_file, block))
        places = [entry.location for entry in config.repos if not entry.location.startswith("builtin:")]
        for path in self._missing(places):
            tiny_repository(path, (getattr(command.arguments, "path", None) or [""])[0])
        for path in self._missing(config.tasks):
            place = self._place() if not places else {}
            if "://" not in config.source:
                clone = self._path(config.source.format(owner="acme", name="shop"))
                place = {"repo": "acme/shop", "base_commit": tiny_repository(clone).head}
            shown = [other.text for other in block.page.blocks if f".{other.language}" == path.suffix]
            _write(path, shown[0] if shown else json.dumps(_TASK | place))
        for path in self._missing([suite for suite in config.questions.suites if Path(suite).suffix]):
            _write(path, json.dumps(_SUITE))

    def _place(self):
        return {"repo": str(self.folder), "base_commit": self.shell("git rev-parse HEAD").strip()}

    def _missing(self, *values):
        """Each value is None, a name or a list of names; a name may follow `NAME=`."""
        names = [
            name for value in values for name in ([value] if isinstance(value, str | Path) else value or ())
        ]
        paths = (self._path(str(name).rpartition("=")[2]) for name in names)
        return [path for path in paths if not path.exists()]

    def _path(self, name):
        path = (self.home / name[2:] if name.startswith("~/") else self.folder / name).resolve()
        assert path.is_relative_to(self.home.resolve()), f"{name} is outside the reader's home"
        return path


def _economies(command):
    """Options that are added to keep the tests short: one arm, where a command leaves the choice open."""
    arguments = command.arguments
    if command.program == "snakemake" and arguments and not (arguments.config or command.config_file):
        return " --config arms=bm25"
    if command.program != "goldtrace run" or not arguments:
        return ""
    options = (
        " --per-kind 2" if arguments.per_kind is None and "trace2code" in command.config.mine.kinds else ""
    )
    if arguments.arms or arguments.config or arguments.frozen:
        return options
    on_code = arguments.repos or arguments.tasks or not arguments.suite
    arms = ["bm25"] * bool(on_code) + ["static_topk"] * bool(arguments.suite)
    return f"{options} --arms {','.join(arms)}"


def _values(command, flag):
    return [value for word, value in pairwise(command.words) if word == flag]


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path
