from goldtrace.serve import cache
from goldtrace.workflow.fingerprint import reachable


def test_an_edit_to_any_package_that_makes_the_index_outdates_it():
    packages = {name.split(".")[1] for name in reachable("goldtrace.serve.index") if name.count(".") > 1}
    assert packages == set(cache._PACKAGES)
