"""Reasons that any candidate can meet."""

DROPPED_IN_AUDIT = "dropped_in_audit"

STEPS: dict[str, dict[str, str]] = {
    "In the dates and paths": {
        "root_commit": "The first commit has nothing before it",
        "outside_dates": "Outside the date window",
        "merge_of_changes": "A release or back-merge, whose changes are candidates of their own",
        "empty_change": "Changes no file",
        "skipped_path": "Touches a path whose commits are skipped",
        "outside_paths": "Touches nothing in the included paths",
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
        "repeated_subject": "An earlier change has the same subject",
    },
    "Small enough": {
        "too_many_files": "Touches too many files",
        "too_many_lines": "Changes too many lines",
    },
    "Fits the kind": {
        "no_source_file": "Changes the code of no existing source file",
        "no_existing_test": "Changes the code of no existing test",
        "no_other_file": "Changes only the anchor file",
        "mostly_new_code": "Is mostly new files, which no search could find",
        "mostly_config": "Is mostly configuration, with a source edit in passing",
        "answer_may_exist": "The wrong repository has a file named like the borrowed query's gold",
        "no_snapshot_to_ask": "The wrong repository has no task whose snapshot could be used",
        "missing_blob": "The clone lacks one of its files",
    },
    "Sampled": {
        "not_sampled": "The kind's quota was full, so its diff was never read",
        "already_imported": "The same task came from a task file",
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
    },
}

REMEDIES = {
    "outside_dates": "widen mine.since and mine.until",
    "outside_paths": "check --path and the config's paths",
    "gold_outside_paths": "check --path and the config's paths",
    "skipped_path": "check mine.skip_commits_touching",
    "too_many_files": "raise mine.max_files",
    "too_many_lines": "raise mine.max_lines",
    "missing_blob": "run `git fetch --refetch --no-filter` in the clone, or use a full one",
    "gold_missing_blob": "run `git fetch --refetch --no-filter` in the clone, or use a full one",
    "gold_not_at_base": "give gold paths from the repository's root, as they are at base_commit",
    "gold_differs_at_snapshot": "narrow the dates with mine.since, or leave out --one-snapshot",
    "other_split": "run the other split, or --split all",
}
