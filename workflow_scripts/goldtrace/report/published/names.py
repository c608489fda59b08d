"""The names that users chose for repositories, corpora, suites, tags and variants, as they are published."""

import json
import re
from collections.abc import Iterable

from goldtrace.report.results import SUITE, Results

# A task file may name a repository by its path, and a tag can be any text. Such names are always numbered.
_OWNER_AND_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_WORDS = re.compile(r"\w[\w :+-]{0,59}")
_PLAIN_VALUE = re.compile(r'([\w",:\[\]{}+-]|(?<=\d)\.(?=\d))*')  # as JSON: words and numbers
_SUITE_TAG = SUITE.removeprefix("tag=")


class PublishedNames:
    def __init__(self, results: Results, is_anonymous: bool) -> None:
        def aliases(names: Iterable[str], plain: re.Pattern[str], prefix: str) -> dict[str, str]:
            found = sorted(set(names))
            hidden = [name for name in found if is_anonymous or not plain.fullmatch(name)]
            return {name: name for name in found} | {n: f"{prefix}#{at}" for at, n in enumerate(hidden, 1)}

        repos = [repo["name"] for repo in results.provenance["repositories"]]
        repos += [task["repo"] for task in results.tasks]
        tags = {tag for task in results.tasks for tag in task["tags"]}
        suites = {tag for tag in tags if tag.startswith(_SUITE_TAG)}
        self.repos = aliases(repos, _OWNER_AND_NAME, "corpus" if results.is_questions else "repo")
        self.tags = aliases(tags - suites, _WORDS, "tag") | aliases(suites, _WORDS, _SUITE_TAG)
        from_text = [arm for arm in results.variants if _is_named_from_text(results, arm)]
        self._arms = {arm: arm for arm in results.all_arms} | {
            arm: f"{results.variants[arm]}.variant#{at}" for at, arm in enumerate(from_text, 1)
        }
        self._any_arm = re.compile("|".join(map(re.escape, sorted(self._arms, key=len, reverse=True))))

    def with_arms(self, text: str) -> str:
        return self._any_arm.sub(lambda found: self._arms[found[0]], text)

    def stratum(self, stratum: str) -> str:
        facet, _, name = stratum.partition("=")
        aliases = {"repo": self.repos, "tag": self.tags}.get(facet)
        return stratum if aliases is None else f"{facet}={aliases[name]}"


def _is_named_from_text(results: Results, variant: str) -> bool:
    """A sweep names each variant after its values, and one of those may be a path or a command."""
    varied = results.variants[variant]
    sweeps = results.config.get("sweeps", {}).get(varied, {}).values()
    if any(variant == f"{varied}.{name}" for values in sweeps if isinstance(values, dict) for name in values):
        return False  # the user named it
    changed = list(results.changed_settings(variant).values())
    is_plain = _PLAIN_VALUE.fullmatch(json.dumps(changed, separators=(",", ":")))
    return variant.startswith(f"{varied}.") and not is_plain
