"""The folders of the package and of the Snakefile, in a checkout or an installation."""

from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[2]
"""The folder that holds the package: workflow_scripts in a checkout, site-packages when installed."""


def is_checkout() -> bool:
    return SOURCE_ROOT.name == "workflow_scripts" and (SOURCE_ROOT.parent / "Snakefile").is_file()


def workflow_root() -> Path:
    return SOURCE_ROOT.parent if is_checkout() else SOURCE_ROOT / "goldtrace_workflow"
