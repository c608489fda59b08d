import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from support.stages import Stages

# The same examples on every run. `--hypothesis-profile thorough` tries many more.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=1000)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of every module loaded so far, which depends on the order of tests.
providers._get_local_constants = lambda: providers._local_constants


def pytest_collection_modifyitems(items):
    """Long folders first, then other files that run the command, so that the workers end together."""
    places = {folder: place for place, folder in enumerate(("embedding", "workflow", "faults", "manual"))}
    items.sort(
        key=lambda item: (
            places.get(item.path.parent.name, len(places)),
            not hasattr(item.module, "goldtrace"),
        )
    )


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOLDTRACE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def stages(tmp_path):
    with Stages(tmp_path) as stages:
        yield stages
