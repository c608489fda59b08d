"""The corpora and suites that come with goldtrace, and finding one by its name or path."""

from pathlib import Path

from goldtrace.answering.documents.folders import corpus_files
from goldtrace.answering.documents.suites import SuiteFile
from goldtrace.errors import InputError, nearest

_SHIPPED = Path(__file__).parent / "shipped"

ORIGIN = "synthetic and model-written"
"""How every shipped corpus and suite is labelled."""


def shipped_corpora() -> dict[str, Path]:
    return {path.name: path for path in sorted(_SHIPPED.glob("*")) if path.is_dir()}


def shipped_suite_files() -> list[Path]:
    """The shipped suites, one for each corpus. They lie outside the corpora, where no agent finds them."""
    return sorted(_SHIPPED.glob("*.yaml"))


def corpus_folder(name: str, start: Path) -> Path:
    """The folder of a corpus. One under `start` goes before a shipped corpus of the same name."""
    folder = start / Path(name).expanduser()
    if not folder.exists() and not (folder := shipped_corpora().get(name, folder)).exists():
        raise InputError(
            f"no corpus or folder '{name}'; give a folder, or {nearest(name, shipped_corpora())}"
        )
    return folder.resolve()


def corpus_of_suite(file: SuiteFile, of_sheets: str | None) -> Path:
    """The folder that a suite file asks about. A sheet names none, and takes `of_sheets`."""
    if not file.is_sheet:
        return corpus_folder(file.corpus, file.path.parent)
    if not of_sheets:
        raise InputError(
            "the sheet's documents are not named; give their folder as --corpus, or questions.corpus"
        )
    if file.path.resolve() in map(
        Path.resolve, corpus_files(folder := corpus_folder(of_sheets, Path.cwd())).values()
    ):
        raise InputError(
            f"is among the documents of {folder}, where agents would find its answers; move it out"
        )
    return folder
