"""Recipes: the settings with which well-known search tools run as arms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

STAND_IN = "stand-in"
"""What the name of an arm must hold if its tool runs with another model than its own."""


@dataclass(frozen=True)
class Recipe:
    about: str
    program: str
    install: str
    settings: Mapping[str, Any]
    package: str | None = None
    """The Python distribution that has the program. Any other program is asked for its `--version`."""
    model: tuple[str, str] | None = None
    """The variable that replaces the tool's model, and the name of its own."""

    def under(self, own: Mapping[str, Any]) -> dict[str, Any]:
        """These settings with an arm's `own` laid over them. `env`, `arguments` and the like are merged."""
        merged = {**self.settings, **own}
        for key, value in own.items():
            if isinstance(value, Mapping) and isinstance(self.settings.get(key), Mapping):
                merged[key] = {**self.settings[key], **value}
        return merged


# A docstring that is no valid Unicode stops either command, and the next `update` goes on past its file.
_INDEX_OR_UPDATE = (
    "[ -f .claude/cache/codebase-index/index.sqlite ] || codebase-index --root . index; "
    "codebase-index --root . update || codebase-index --root . update"
)

RECIPES = {
    "aider-repomap": Recipe(
        "aider's repository map, for a chat that holds the given files. No model is called.",
        "aider",
        "uv tool install --python 3.12 aider-chat",
        {"python": "aider_map.py:AiderMap", "env": {"PYTHONHASHSEED": "0"}},
        package="aider-chat",
    ),
    "codebase-index": Recipe(
        "codebase-index's hybrid search of paths, symbols and text, without its optional embeddings.",
        "codebase-index",
        "uv tool install 'codebase-index[mcp]'",
        {
            "mcp": ["codebase-index", "--root", "{checkout}", "mcp"],
            "tool": "search_code",
            "arguments": {"query": "{brief}", "limit": "{limit}"},
            "index": {"command": ["sh", "-c", _INDEX_OR_UPDATE]},
            "ready": {"sample": 0},  # the index is complete when that command ends
            "env": {
                "CBX_MEMORY": "0",
                "CBX_NO_SKILL_AUTO_UPDATE": "1",
                "COLUMNS": "300",
                "PYTHONHASHSEED": "0",
            },
        },
        package="codebase-index",
    ),
    "probe": Recipe(
        "probe's BM25 search of syntax blocks, for the query's words.",
        "probe",
        "npm install --global @probelabs/probe",
        {
            "command": [
                *("probe", "search", "--format=json", "--allow-tests", "--max-results=300"),
                *("--timeout=300", "--", "{keywords}", "."),
            ],
            "order": "score",
        },
    ),
    "ripgrep": Recipe(
        "ripgrep for the query's words, with files ranked by their matching lines.",
        "rg",
        "your system's package `ripgrep`",
        {
            "command": ["rg", "--line-number", "--smart-case", "--fixed-strings", "--regexp={brief_words}"],
            "order": "matches",
        },
    ),
    "semble": Recipe(
        "semble's search of code chunks, by static embeddings and BM25.",
        "semble",
        "uv tool install 'semble[mcp]' --with 'tokenizers<1'",
        {
            "mcp": ["semble"],
            "arguments": {"query": "{brief}", "repo": "{checkout}", "top_k": 300},
            "env": {"SEMBLE_CACHE_LOCATION": "{state}", "SEMBLE_INDEX_WORKERS": "0", "PYTHONHASHSEED": "0"},
        },
        package="semble",
        model=("SEMBLE_MODEL_NAME", "minishlab/potion-code-16M-v2"),
    ),
}
