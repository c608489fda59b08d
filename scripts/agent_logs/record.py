"""Have real agent programs write the logs in tests/agents/traces/recorded/.

    python scripts/agent_logs/record.py PROGRAMS [NAME...]

PROGRAMS is a folder with node_modules/ (Claude Code, Codex, Gemini CLI and opencode) and two Python
environments: mini/ (mini-swe-agent and inspect-ai) and openhands/ (openhands-sdk and openhands-tools).

Each program runs in its default configuration under bubblewrap, with no network, an empty home and a dummy
key, against model_api.py. It greps, reads tax.py and cart.py, and edits cart.py. Those that can be resumed
then get a second request, and edit tax.py. Their own long instructions are cut from the logs.
"""

import argparse
import json
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from shlex import quote
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
RECORDED = HERE.parents[1] / "tests" / "agents" / "traces" / "recorded"
HOME, SHOP, URL = "/home/dev", "/home/dev/shop", "http://127.0.0.1:8765"
FIRST = quote("Cart totals are rounded up. Round them to the nearest cent instead.")
SECOND = quote("The tax rate for books should be seven percent and not five.")
CART, TAX = ("math.ceil(total * 100) / 100", "round(total, 2)"), ("0.05", "0.07")
GREP, ANSWER = "grep -rn 'def ' --include='*.py' .", "I changed cart.py."
COMMIT = "git init -qb main; git add .; git -c user.name=dev -c user.email=dev@example.com commit -qm Start"
MOST_CHARS, MOST_OTHER_CHARS = 1200, 80


class Program(NamedTuple):
    command: str
    script: list[Any]
    logs: str
    """Patterns for its logs, from its home, with spaces between them."""


def with_tools(shell: Any, read: Any, edit: Any, last: Any = ANSWER) -> list[Any]:
    """The script, given a function for each of a program's tools."""
    first = [shell(GREP), read(f"{SHOP}/tax.py"), read(f"{SHOP}/cart.py"), edit(f"{SHOP}/cart.py", *CART)]
    return [*first, last, edit(f"{SHOP}/tax.py", *TAX), "I changed tax.py."]


def by_shell(shell: Any, last: Any = ANSWER) -> list[Any]:
    def edit(path: str, old: str, new: str) -> Any:
        return shell(f"sed -i 's|{old.replace('*', '[*]')}|{new}|' {path}")

    return with_tools(shell, lambda path: shell(f"cat {path}"), edit, last)


def patch(path: str, old: str, new: str) -> Any:
    (line,) = (line for line in (RECORDED / "shop" / Path(path).name).read_text().split("\n") if old in line)
    body = f"*** Update File: {Path(path).name}\n@@\n-{line}\n+{line.replace(old, new)}\n"
    return "apply_patch", f"*** Begin Patch\n{body}*** End Patch\n"


def tagged(command: str) -> str:
    return f"<mswea_bash_command>{command}</mswea_bash_command>"


def codex_shell(command: str) -> Any:
    return "exec_command", {"cmd": command}


def claude_script() -> list[Any]:
    grep, tax, *rest = with_tools(
        lambda command: ("Bash", {"command": command}),
        lambda path: ("Read", {"file_path": path}),
        lambda path, old, new: ("Edit", {"file_path": path, "old_string": old, "new_string": new}),
    )
    asked = {"description": "Look around", "prompt": "Find the rounding.", "run_in_background": False}
    return [("Agent", asked), grep, tax, "It is not in tax.py.", *rest[:3], tax, *rest[3:]]


def editor(command: str, path: str, **more: str) -> Any:
    return "file_editor", {"command": command, "path": path, **more}


CLAUDE = "node_modules/@anthropic-ai/claude-code-linux-x64/claude --permission-mode acceptEdits"
CODEX = "codex -m gpt-5.5 --dangerously-bypass-approvals-and-sandbox -c model_provider=own -c " + quote(
    f'model_providers.own={{name="own",base_url="{URL}/v1",env_key="OPENAI_API_KEY"}}'
)
GEMINI = "gemini --yolo --skip-trust -m gemini-2.5-pro"
OPENCODE = "/programs/node_modules/opencode-linux-x64/bin/opencode"
MINI = (
    "/programs/mini/bin/python -m minisweagent -y --exit-immediately -m openai/gpt-4o "
    f"-t {FIRST} -o ../run.traj.json"
)
SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
PROGRAMS = {
    "claude": Program(
        f"/programs/{CLAUDE} -p {FIRST}; /programs/{CLAUDE} --continue -p {SECOND}",
        claude_script(),
        ".claude/projects/**/*.json*",
    ),
    "codex": Program(
        f"{CODEX} exec --json {FIRST} > ../exec.jsonl; {CODEX} exec resume --last {SECOND}",
        with_tools(codex_shell, lambda path: codex_shell(f"sed -n '1,200p' {path}"), patch),
        ".codex/sessions/**/*.jsonl exec.jsonl",
    ),
    "gemini": Program(
        f"""mkdir ../.gemini; echo '{{"security": {{"auth": {{"selectedType": "gemini-api-key"}}}}}}' """
        f"> ../.gemini/settings.json; {GEMINI} -p {FIRST}; {GEMINI} --resume latest -p {SECOND}",
        with_tools(
            lambda command: ("run_shell_command", {"command": command}),
            lambda path: ("read_file", {"file_path": path}),
            lambda path, old, new: (
                "replace",
                {"file_path": path, "instruction": "Fix it.", "old_string": old, "new_string": new},
            ),
        ),
        ".gemini/tmp/**/*",
    ),
    "opencode": Program(
        f"{OPENCODE} run -m own/scripted {FIRST}; {OPENCODE} run -m own/scripted --continue {SECOND}; "
        f"{OPENCODE} export $({OPENCODE} session list | grep -o 'ses_\\w*') > ../export.json",
        with_tools(
            lambda command: ("bash", {"command": command, "description": "Look around"}),
            lambda path: ("read", {"filePath": path}),
            lambda path, old, new: ("edit", {"filePath": path, "oldString": old, "newString": new}),
        ),
        ".local/share/opencode/*.db export.json",
    ),
    "mini": Program(
        MINI,
        by_shell(lambda command: ("bash", {"command": command}), ("bash", {"command": SUBMIT})),
        "run.traj.json",
    ),
    "mini_xml": Program(
        f"{MINI} -c swebench_xml.yaml -c model.model_class=litellm_textbased -c "
        f"environment.environment_class=local -c environment.cwd={SHOP}",
        by_shell(tagged, tagged(SUBMIT)),
        "run.traj.json",
    ),
    "openhands": Program(
        f"/programs/openhands/bin/python /scripts/run_openhands.py {FIRST}",
        with_tools(
            lambda command: ("terminal", {"command": command}),
            lambda path: editor("view", path),
            lambda path, old, new: editor("str_replace", path, old_str=old, new_str=new),
            ("finish", {"message": ANSWER}),
        ),
        "conversations/**/*.json",
    ),
    "inspect": Program(
        f"/programs/mini/bin/python /scripts/run_inspect.py {FIRST}",
        by_shell(lambda command: ("bash", {"command": f"cd {SHOP} && {command}"}))[:5] * 2,
        "logs/*",
    ),
}
# The lists of messages that two of them send to their model.
PROGRAMS["anthropic_messages"] = PROGRAMS["claude"]._replace(
    script=claude_script()[1:3] + claude_script()[4:], logs="sent.json"
)
PROGRAMS["openai_messages"] = PROGRAMS["opencode"]._replace(logs="sent.json")
OWN_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1"},
    "models": {"scripted": {"cost": {"input": 3, "output": 15, "cache_read": 0.3}}},
}
ENVIRONMENT = {
    "HOME": HOME,
    "PATH": f"/programs/node_modules/.bin:{Path(shutil.which('node') or '/bin/node').parent}:/usr/bin:/bin",
    **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), "dummy"),
    **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), URL),
    **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), f"{URL}/v1"),
    **dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "OPENCODE_DISABLE_MODELS_FETCH"), "1"),
    **dict.fromkeys(("MSWEA_CONFIGURED", "LITELLM_LOCAL_MODEL_COST_MAP"), "True"),
    "MSWEA_COST_TRACKING": "ignore_errors",
    "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"own": OWN_PROVIDER}}),
}


def shortened(value: Any) -> Any:
    """A log's value, less the program's instructions to its model."""
    if isinstance(value, dict):
        is_listing = ("tools", "dynamic_tools", "tool_definitions")
        return {k: [] if k in is_listing and isinstance(v, list) else shortened(v) for k, v in value.items()}
    if isinstance(value, list):
        return list(map(shortened, value))
    if not isinstance(value, str):
        return value
    is_ours = re.search(r"(?i)cart|tax|shop|returncode", value)
    return (
        f"{value[:24]}…{value[-24:]}" if len(value) > (MOST_CHARS if is_ours else MOST_OTHER_CHARS) else value
    )


def keep(log: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if log.suffix == ".db":
        with closing(sqlite3.connect(log)) as database:
            lines = (line for line in database.iterdump() if not line.startswith('INSERT INTO "event"'))
            target.with_suffix(".sql").write_text("\n".join(lines) + "\n")
    elif log.suffix in (".json", ".jsonl"):
        texts = log.read_text().splitlines() if log.suffix == ".jsonl" else [log.read_text()]
        target.write_text("".join(json.dumps(shortened(json.loads(text))) + "\n" for text in texts))
    else:
        shutil.copy(log, target)


def record(name: str, programs: Path) -> None:
    program = PROGRAMS[name]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.copytree(RECORDED / "shop", home / "shop")
        (home / "script.json").write_text(json.dumps(program.script))
        system = [
            path for path in ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives") if Path(path).exists()
        ]
        system.append(str((programs / "mini/bin/python").resolve().parents[1]))
        mounts = {**{path: path for path in system}, str(programs): "/programs", str(HERE): "/scripts"}
        subprocess.run(
            [
                *("bwrap", "--unshare-all", "--uid", "1000", "--hostname", "laptop", "--die-with-parent"),
                *(word for outside, inside in mounts.items() for word in ("--ro-bind", outside, inside)),
                *(
                    "--proc",
                    "/proc",
                    "--dev",
                    "/dev",
                    "--tmpfs",
                    "/tmp",
                    "--bind",
                    folder,
                    HOME,
                    "--chdir",
                    SHOP,
                ),
                *("python3", "/scripts/model_api.py", f"{HOME}/script.json"),
                *("bash", "-c", f"{COMMIT}; {program.command}; git diff --stat"),
            ],
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            timeout=300,
            check=True,
        )
        shutil.rmtree(RECORDED / name, ignore_errors=True)
        for log in (log for pattern in program.logs.split() for log in home.glob(pattern)):
            if log.is_file():
                keep(log, RECORDED / name / log.relative_to(home))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", type=Path)
    parser.add_argument("names", nargs="*", default=list(PROGRAMS))
    arguments = parser.parse_args()
    for chosen in arguments.names:
        record(chosen, arguments.programs.resolve())
