import yaml

from goldtrace import __version__
from support.running import ROOT


def test_the_citation_names_the_packages_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == __version__
