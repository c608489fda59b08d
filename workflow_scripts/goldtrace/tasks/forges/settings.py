"""The `forge` section of the config, and the API address and token that it leads to."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from goldtrace.errors import InputError

NAMES = {"github": "GitHub", "gitlab": "GitLab"}

_VARIABLES = {"github": ("GH_TOKEN", "GITHUB_TOKEN"), "gitlab": ("GITLAB_TOKEN",)}
_RIGHTS = {
    "github": "read access to the repository (Contents: read, Pull requests: read, Issues: read)",
    "gitlab": "the read_api scope",
}


@dataclass(frozen=True)
class ForgeSettings:
    """Tasks from pull requests, issues and review comments."""

    service: Literal["auto", "github", "gitlab"] = "auto"
    """Which API to speak; `auto` goes by `api_url`, or else by the clone's origin."""
    api_url: str | None = None
    """For a server of your own: `https://HOST/api/v3` (GitHub) or `https://HOST/api/v4` (GitLab)."""
    project: str | None = None
    """`owner/name` or `group/subgroup/name`; by default that of the clone's origin."""
    issues_csv: str | None = None
    """A CSV of issue text and fix commit from any tracker, which then gives issue2code with no crawl."""
    outside_labels: Sequence[str] = ("upstream", "external", "third party", "3rd party", "not our bug")
    """Words that, in an issue's label, say that its cause is outside the repository."""
    refresh: str = ""
    """Any text, such as today's date. Changing it crawls afresh, ignoring the pages already kept."""


class Forge(NamedTuple):
    service: str
    api_url: str
    project: str

    @property
    def name(self) -> str:
        return NAMES[self.service]

    @property
    def token_advice(self) -> str:
        variables = _VARIABLES[self.service]
        in_use = next((name for name in variables if os.environ.get(name, "").strip()), None)
        return f"set {in_use or ' or '.join(variables)} to a token with {_RIGHTS[self.service]}"

    def token(self) -> str:
        """The API token, from the environment.

        It is read whenever it is needed, so that it is in no spec and no object that could be stored.
        """
        for variable in _VARIABLES[self.service]:
            if token := os.environ.get(variable, "").strip():
                # An HTTP library would quote such a header in its error.
                if not (token.isascii() and token.isprintable()) or " " in token:
                    raise InputError(f"{variable} holds characters that no token has; {self.token_advice}")
                return token
        raise InputError(f"{self.project}: reading from {self.name} needs a token; {self.token_advice}")
