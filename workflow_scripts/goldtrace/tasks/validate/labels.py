"""The labels that results are broken down by: split, language, leak_path and tags."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from goldtrace.index.languages import find_language
from goldtrace.index.mentions import mentions, names
from goldtrace.index.scope import matches
from goldtrace.tasks.candidate import Candidate, query_text
from goldtrace.tasks.validate.settings import TagRule


def joined_groups(tasks: Sequence[Candidate]) -> dict[str, str]:
    """The group that each group counts as. Duplicate tasks are one observation, so they join theirs.

    Duplicates share a repository, the words of their queries, and a gold file unless they have none.
    """
    leaders = {task.group_id: task.group_id for task in tasks}

    def leader(group: str) -> str:
        while leaders[group] != group:
            group = leaders[group]
        return group

    seen: dict[tuple[str, str, str], str] = {}
    for task in tasks:
        words = re.findall(r"\w+", query_text(task.title, task.body, task.diff).casefold()) or task.given
        asked = " ".join(words)
        for path in (task.gold or [""]) if asked else ():
            other = seen.setdefault((task.repo, asked, path), task.group_id)
            first, later = sorted(map(leader, (other, task.group_id)))
            leaders[later] = first
    return {group: leader(group) for group in leaders}


def assign_splits(oldest_first: Sequence[Candidate], dev_share: float) -> dict[str, str]:
    """Each group's split: the one that its first labelled task or a duplicate came with, or else by age."""
    joined = joined_groups(oldest_first)
    declared = {task.group_id: task.split for task in reversed(oldest_first) if task.split}
    splits = {joined[group]: split for group, split in declared.items()}
    groups = [group for group in dict.fromkeys(joined.values()) if group not in splits]
    dev_count = int(len(groups) * dev_share + 0.5)
    splits |= {group: "dev" if place < dev_count else "test" for place, group in enumerate(groups)}
    return {group: splits[leader] for group, leader in joined.items()} | declared


def task_language(gold: Sequence[str], given: Sequence[str]) -> str:
    """The commonest programming language among the gold files, or failing that the given ones."""
    for paths in (gold, given):
        if counts := Counter(one.reported_as or one.name for one in map(find_language, paths) if one.is_code):
            return max(sorted(counts), key=counts.__getitem__)
    return "other"


def leaks_path(query: str, gold: Sequence[str]) -> bool:
    """Whether the query holds a gold file's path or its name, extension included."""
    found = mentions(query)
    for path in gold:
        name = path.rpartition("/")[2]
        # A name with spaces or with no extension does not look like a path, so it is searched for.
        unusual = mentions(name) != [name] and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", query)
        if unusual or any(names(mention, path) for mention in found):
            return True
    return False


def rule_tags(rules: Mapping[str, TagRule], query: str, gold: Sequence[str]) -> set[str]:
    return {
        tag
        for tag, rule in rules.items()
        if (not rule.paths or any(matches(rule.paths, path) for path in gold))
        and re.search(rule.query, query, re.IGNORECASE)
    }
