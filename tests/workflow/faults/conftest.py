import shutil

import pytest

from support.fault_runs import Case
from support.histories import shop


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    case = Case(shop(folder / "shop", 7).folder, folder / "out")
    case.run()
    return case


@pytest.fixture
def finished(undisturbed, tmp_path):
    """A copy of the undisturbed run, to do harm to."""
    return Case(undisturbed.repository, shutil.copytree(undisturbed.out, tmp_path / "out"))
