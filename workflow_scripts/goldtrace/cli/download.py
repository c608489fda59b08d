"""`goldtrace download`: list or fetch Agent Retrieval Bench's releases."""

import argparse
import shlex
from pathlib import Path

from goldtrace.errors import InputError, nearest
from goldtrace.tasks.formats.releases import DATASET, Hub, samples_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Download releases of Agent Retrieval Bench and keep their tasks. With no RELEASE, list them. "
        "HF_ENDPOINT and HF_TOKEN are honoured."
    )
    add = parser.add_argument
    add("releases", nargs="*", metavar="RELEASE", help="such as v2_code2test")
    add("--list", action="store_true", help="only list the releases")
    add("--to", "--out", default="arb", metavar="DIR", help="the folder to fill, for --tasks (default: arb)")
    add("--revision", metavar="REV", help="a branch, tag or commit of the data set (default: its newest)")
    add("--dataset", default=DATASET, metavar="OWNER/NAME", help=f"the data set (default: {DATASET})")


def execute(arguments: argparse.Namespace) -> int:
    hub, folder = Hub(arguments.dataset, arguments.revision), Path(arguments.to).expanduser()
    releases = hub.releases()
    if not releases:
        raise InputError(f"{hub.dataset}: has no releases; check --dataset and --revision")
    if arguments.list or not arguments.releases:
        width = max(map(len, releases))
        for name, release in releases.items():
            have = f"  in {folder}" if samples_path(folder, name).is_file() else ""
            print(f"{name:<{width}}  {release.size / 1e6:>9,.1f} MB{have}")
        return 0
    for name in arguments.releases:
        if name not in releases:
            raise InputError(f"unknown release '{name}'; {nearest(name, releases)}")
    for name in dict.fromkeys(arguments.releases):
        news = "downloaded and verified" if hub.download(releases[name], folder) else "up to date"
        print(f"{name}: {news}, at {samples_path(folder, name)}", flush=True)
    print(f"Next: goldtrace run --tasks {shlex.quote(str(folder))}")
    return 0
