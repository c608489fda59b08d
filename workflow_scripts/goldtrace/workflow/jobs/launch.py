"""Run one job in this process."""

import importlib
import json
import sys
from itertools import chain
from pathlib import Path

from goldtrace.errors import ERROR, EXIT_BAD_INPUT, InputError
from goldtrace.io.disk import writing_to
from goldtrace.io.manifest import results_manifest
from goldtrace.io.startup import start_quickly


def launch(name: str, spec: str, files: str, threads: str) -> int:
    start_quickly()
    from goldtrace.workflow.jobs.job import Job, from_json, spec_type

    try:
        module = importlib.import_module(f"goldtrace.workflow.jobs.{name}")
        inputs, outputs = json.loads(files)
        manifest, names = results_manifest(Path()), list(chain.from_iterable(outputs.values()))
        with writing_to(f"{Path.cwd()} or the temporary folder"), manifest.recording(names):
            module.run(Job(from_json(spec_type(module.run), json.loads(spec)), inputs, outputs, int(threads)))
            for path in chain.from_iterable(Path(output).rglob("*") for output in names):
                if path.is_file():  # in an output that is a folder
                    manifest.record(str(path))
    except InputError as error:
        print(f"{ERROR}{error}", file=sys.stderr)
        return EXIT_BAD_INPUT
    return 0
