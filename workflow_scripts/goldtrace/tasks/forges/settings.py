"""The `forge` section of the config."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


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
