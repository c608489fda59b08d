from functools import cache

import pytest

from support.manual.reader import Reader


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """A function that gives the output folder of one run with every track. Its first call makes the run."""

    @cache
    def folder():
        reader = Reader(tmp_path_factory.mktemp("finished"))
        reader.shell("goldtrace run . --suite core --arms bm25,grep,grep_agent,iterative")
        return reader.folder / "results"

    return folder
