"""The reasons for which a candidate task is dropped, grouped by the step of the funnel that drops it."""

from collections import Counter
from collections.abc import Iterable

DROPPED_IN_AUDIT = "dropped_in_audit"
KEPT = "kept"

STEPS: dict[str, dict[str, str]] = {
    "In the dates and paths": {
        "root_commit": "The first commit has nothing before it",
        "outside_dates": "Outside the date window",
        "merge_of_changes": "A release or back-merge, whose changes are candidates of their own",
        "empty_change": "Changes no file",
        "skipped_path": "Touches a path whose commits are skipped",
        "outside_paths": "Touches nothing in the included paths",
        "nothing_in_dates": "The forge has nothing merged or closed in the date window",
        "not_in_history": "Belongs to another branch, or lies beyond the mined revision",
        "pull_commits_missing": "The clone lacks the pull request's own commits",
    },
    "Message says something": {
        "bot": "Written by a bot",
        "merge_without_title": "A long branch merged with no title",
        "title_too_long": "Its title is over the length limit",
        "revert": "A revert",
        "release": "A release",
        "bump": "A version or dependency bump",
        "reformat": "Reformatting, by its message or its diff",
        "housekeeping": "Typos, lint, CI or a sweep, which could be anywhere",
        "vague_message": "The message names nothing to search for",
        "vague_prompt": "The prompt names nothing to search for",
        "needs_the_conversation": "The prompt leans on what was said or done before it",
        "request_is_elsewhere": "The prompt points to a review, a ticket, a plan or a failing check",
        "repeated_subject": "An earlier change has the same subject",
        "no_closing_issue": "The pull request closes no issue",
        "issue_not_readable": "Its issue is in another tracker, or hidden from the token",
        "repeated_issue": "An earlier fix has the same issue or commit",
        "no_fix_commit": "The tracker's row names no fix commit",
        "several_fixes": "The tracker's row names several commits",
        "no_review_comment": "The pull request has no review comment",
        "not_a_review": "A reply, or a comment by the pull request's author",
        "duplicate_issue": "Closed as a duplicate",
    },
    "Small enough": {
        "too_many_files": "Touches too many files",
        "too_many_lines": "Changes too many lines",
        "too_many_commits": "Rebased, with over 100 commits",
    },
    "Fits the kind": {
        "no_source_file": "Changes the code of no existing source file",
        "no_existing_file": "The agent edited only files that no commit had yet",
        "no_commit_of_the_time": "No commit from before the prompt has the text that the agent edited",
        "no_existing_test": "Changes the code of no existing test",
        "no_other_file": "Changes only the anchor file",
        "mostly_new_code": "Is mostly new files, which no search could find",
        "mostly_config": "Is mostly configuration, with a source edit in passing",
        "sweep": "Makes one edit in many places, or scattered edits under a short title",
        "mostly_tests": "Is about tests, with a source edit in passing",
        "names_no_place": "Its title speaks of code in general, or says too little for so many files",
        "answer_may_exist": "The wrong repository has a file named like the borrowed query's gold",
        "no_snapshot_to_ask": "The wrong repository has no task whose snapshot could be used",
        "missing_blob": "The clone lacks one of its files",
        "no_change_after_comment": "Nothing was committed after the comment",
        "rewritten_after_comment": "A rebase or a merge hides what was changed in answer",
        "answer_unclear": "The files changed may answer another comment",
        "fixed_here": "A commit or pull request of this repository may have fixed it",
        "no_outside_evidence": "No maintainer's label or words point elsewhere",
        "no_test_to_run": "Adds or edits no test file of the test runner",
    },
    "Sampled": {
        "not_sampled": "The kind's quota was full, so its diff was never read",
        "already_imported": "The same task came from a task file",
        "not_attempted": "As many changes as allowed had been tested",
    },
    "Verified and run": {
        "hunk_mismatch": "A hunk does not match the base snapshot",
        "gold_not_at_base": "Its gold is not a file of the base snapshot",
        "gold_outside_paths": "Its gold is outside the included paths",
        "gold_binary": "Its gold is binary",
        "gold_lfs_pointer": "Its gold is only a pointer to a file in Git LFS",
        "gold_too_large": "Its gold is over the file size limit",
        "gold_missing_blob": "The clone lacks its gold",
        "gold_differs_at_snapshot": "Its gold files are not the same in the one shared snapshot",
        "hunks_differ_at_snapshot": "Its given files' hunks do not match the one shared snapshot",
        DROPPED_IN_AUDIT: "Marked drop in the audit",
        "other_split": "In the split that was not run",
        "passes_without_fix": "Its tests pass at the base commit",
        "fails_with_fix": "Its tests fail with the fix too",
        "missing_dependency": "Its tests need a tool, a library or the network",
        "needs_new_file": "Its tests miss what is in a file that the fix adds, which no search could find",
        "silent_failure": "Its tests fail without printing anything",
        "flaky_test": "Its tests failed once and passed once at the base commit",
        "unstable_output": "Its tests print something else each time",
        "test_timeout": "Its tests ran out of time",
        "test_out_of_memory": "Its tests ran out of memory",
        "test_output_too_long": "Its tests printed too much",
    },
}

_WIDEN = "widen mine.since and mine.until"
_MORE_LOGS = "give more logs: a task needs a prompt that says what to change in code that exists"
_REMEDIES = {
    "outside_dates": _WIDEN,
    "outside_paths": "check --path and the config's paths",
    "gold_outside_paths": "check --path and the config's paths",
    **dict.fromkeys(("vague_prompt", "needs_the_conversation", "request_is_elsewhere"), _MORE_LOGS),
    "no_existing_file": _MORE_LOGS,
    "no_commit_of_the_time": "check --repo, and fetch the branches that the sessions worked on",
    "skipped_path": "check mine.skip_commits_touching",
    "too_many_files": "raise mine.max_files",
    "too_many_lines": "raise mine.max_lines",
    "missing_blob": "run `git fetch --refetch --no-filter` in the clone, or use a full one",
    "gold_missing_blob": "run `git fetch --refetch --no-filter` in the clone, or use a full one",
    "gold_not_at_base": "give gold paths from the repository's root, as they are at base_commit",
    "gold_differs_at_snapshot": "narrow the dates with mine.since, or leave out --one-snapshot",
    "other_split": "run the other split, or --split all",
    "nothing_in_dates": f"{_WIDEN}, and check that forge.project is the project itself and not a fork",
    "not_in_history": "fetch the clone, and mine the branch that fixes are merged into, as in REPO@main",
    "pull_commits_missing": "run `git fetch origin '+refs/pull/*/head:refs/pull/*/head'` in the clone",
    "no_closing_issue": f"{_WIDEN}, or give the issues and their fix commits in forge.issues_csv",
    "issue_not_readable": "let the token read issues, or give them in forge.issues_csv",
    "no_fix_commit": "fill in the fix_commit column of forge.issues_csv",
    "several_fixes": "give one commit in each row of forge.issues_csv, such as the merge",
    "no_review_comment": f"{_WIDEN}, or choose other --kinds",
    "not_a_review": f"{_WIDEN}, or choose other --kinds",
    "no_change_after_comment": f"{_WIDEN}, or choose other --kinds",
    "rewritten_after_comment": f"{_WIDEN}, or choose other --kinds",
    "answer_unclear": f"{_WIDEN}, or choose other --kinds",
    "no_outside_evidence": f"add the project's own labels to forge.outside_labels, or {_WIDEN}",
    "fixed_here": _WIDEN,
    "no_test_to_run": "trace2code needs changes to both source and test files, so check reproduce.preset",
    "not_attempted": "raise reproduce.max_attempts",
    "passes_without_fix": "check that the command tests the checkout, not an installed copy",
    "fails_with_fix": "give the tests tools and libraries of their time, in reproduce.toolchains",
    "missing_dependency": "install what the tests need, and name it in reproduce.toolchains or .dependencies",
    "needs_new_file": "raise reproduce.max_attempts, or widen mine.since, to reach fixes of existing code",
    "silent_failure": "make reproduce.command print its failures",
    "flaky_test": "seed the tests through reproduce.environment",
    "unstable_output": "seed the tests through reproduce.environment, or make reproduce.command print less",
    "test_timeout": "raise reproduce.timeout_s",
    "test_out_of_memory": "raise reproduce.memory_mb",
    "test_output_too_long": "raise reproduce.max_output_bytes",
}


def remedy(reasons: Iterable[str]) -> str:
    """The remedy for the first of `reasons` that has one."""
    fallback = "use a history with small, described changes to source files, or bring tasks with --tasks"
    return next((_REMEDIES[reason] for reason in reasons if reason in _REMEDIES), fallback)


def explain_no_tasks(counts: Counter[str]) -> str:
    """The commonest reasons, and the remedy for the candidates that came closest to being tasks."""
    step_of = {reason: place for place, reasons in enumerate(STEPS.values()) for reason in reasons}
    commonest = [reason for reason, _ in counts.most_common()]
    curable = [reason for reason in commonest if reason in _REMEDIES]
    closest = sorted(curable, key=lambda reason: -step_of[reason])[:1]
    causes = ", ".join(f"{reason} {counts[reason]}" for reason in dict.fromkeys(commonest[:3] + closest))
    return f"(candidates dropped as {causes}); {remedy(closest)}"
