"""`goldtrace train`: fit the learned ranker to the dev split of your repositories."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from goldtrace.answering.settings import QuestionSettings
from goldtrace.cli.options import add_pipeline_arguments, configured
from goldtrace.cli.scheduler import Scheduler
from goldtrace.errors import InputError
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.workflow.plan.build import make_plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Train the learned ranker on the older half of the tasks, and write DIR/models/."
    add_pipeline_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    config, origin = configured(arguments)
    if not config.train.models:
        raise InputError(f"{origin}: 'train.models' names no model; add one, or leave the key out")
    scheduler = Scheduler(arguments)
    # The config's own arms, its baseline too, may name the very files that are about to be made.
    bare = replace(config, compare=CompareSettings(), questions=QuestionSettings())
    plan = replace(make_plan(bare, origin, ["bm25"]), target="train")
    if arguments.dry_run:
        return scheduler.dry_run(plan)
    if status := scheduler.run(plan):
        return status
    print("To try the result, add this to a config and run it with --split test:\n\narms:\n  learned: {}")
    for name in config.train.models:
        file = json.dumps(str(Path(config.out) / "models" / f"{name}.npz"))
        print(f"  own_{name}: {{ranker: learned, model: {file}}}")
    return 0
