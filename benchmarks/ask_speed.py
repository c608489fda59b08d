"""Time `goldtrace ask` on a copy of a folder: the first question, later ones, and one after an edit.

    python benchmarks/ask_speed.py FOLDER QUESTION...

Times are of the whole process, in processor seconds. It fails if a warm question takes over a twentieth of
the first.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

MOST_SHARE, ROUNDS, SETTLING_S = 1 / 20, 3, 2.5


def seconds(question: str, scratch: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "goldtrace", "ask", question, "--corpus", str(scratch / "docs")]
    environment = os.environ | {"GOLDTRACE_CACHE": str(scratch / "cache")}
    subprocess.run(command, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("questions", nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        pages = sorted(shutil.copytree(arguments.folder, Path(name, "docs")).rglob("*.md"))
        time.sleep(SETTLING_S)  # a file that was just written is not trusted to stay as it is
        first = seconds(arguments.questions[0], Path(name))
        warm = median(seconds(question, Path(name)) for question in arguments.questions * ROUNDS)
        with pages[0].open("a") as page:
            page.write("\nOne more sentence.\n")
        edited = seconds(arguments.questions[0], Path(name))
    print(f"{len(pages):,} pages: first {first:.1f} s, after an edit {edited:.1f} s")
    print(f"warm {warm:.2f} s, which is 1/{first / warm:.0f} of the first")
    sys.exit(warm > MOST_SHARE * first)


if __name__ == "__main__":
    main()
