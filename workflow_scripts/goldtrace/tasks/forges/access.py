"""Where a project's API is, and the token for it."""

import os
from typing import NamedTuple

from goldtrace.errors import InputError

NAMES = {"github": "GitHub", "gitlab": "GitLab"}

_VARIABLES = {"github": ("GH_TOKEN", "GITHUB_TOKEN"), "gitlab": ("GITLAB_TOKEN",)}
_RIGHTS = {
    "github": "read access to the repository (Contents: read, Pull requests: read, Issues: read)",
    "gitlab": "the read_api scope",
}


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
        """Read whenever it is needed, so that it is in no spec and no object that could be stored."""
        for variable in _VARIABLES[self.service]:
            if token := os.environ.get(variable, "").strip():
                # An HTTP library would quote such a header in its error.
                if not (token.isascii() and token.isprintable()) or " " in token:
                    raise InputError(f"{variable} holds characters that no token has; {self.token_advice}")
                return token
        raise InputError(f"{self.project}: reading from {self.name} needs a token; {self.token_advice}")
