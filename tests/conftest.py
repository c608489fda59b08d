import pytest
from hypothesis import HealthCheck, settings

from support.stages import Stages

# The same examples on every run. `--hypothesis-profile thorough` tries many more.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=1000)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Files that run the whole pipeline go first, so that both workers end on short ones."""
    items.sort(key=lambda item: (item.path.parent.name != "workflow", not hasattr(item.module, "goldtrace")))


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOLDTRACE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def stages(tmp_path):
    with Stages(tmp_path) as stages:
        yield stages
