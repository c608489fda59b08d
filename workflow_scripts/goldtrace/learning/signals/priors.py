"""Prior signals: a file's role, size and links, and what sort of file the request wants."""

from goldtrace.index.roles import NEVER_GOLD
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import BOTH, RANKED, SHARE, VALUE, Features
from goldtrace.learning.query import Query
from goldtrace.learning.signals.matches import Views
from goldtrace.learning.statistics import SnapshotStatistics


def add_priors(
    features: Features, stats: SnapshotStatistics, query: Query, views: Views, anchors: Anchors
) -> None:
    for role in ("source", "test", "fixture", "example", "docs", "config"):
        features.add(f"file.is_{role}", stats.roles.among(role), VALUE)
    features.add("file.is_not_written", stats.roles.among(*NEVER_GOLD), VALUE)
    features.add("file.length", stats.text.field.lengths, (*BOTH, "rank"))
    features.add("file.name_length", stats.name.field.lengths, VALUE)
    features.add("file.depth", stats.depths, SHARE)
    features.add("file.stands_for_folder", stats.stands_for_folder, VALUE)
    features.add("file.folder_size", stats.folders.sizes, VALUE)
    features.add("file.namesakes", stats.names.sizes, VALUE)
    features.add("file.extension_share", stats.extensions.sizes, SHARE)
    features.add("symbol.count", stats.symbols.field.lengths, SHARE)
    features.add("graph.imports", stats.degrees["imports"], SHARE)
    features.add("graph.imported", stats.degrees["imported"], SHARE)
    features.add("graph.refers", stats.degrees["refers"], RANKED)
    features.add("graph.referred", stats.degrees["referred"], SHARE)
    features.add("tests.pairs", stats.degrees["tests"], VALUE)
    features.facts |= {
        "request.wants_source": query.want == "source",
        "request.wants_tests": query.want == "tests",
        "request.wants_related": query.want == "related",
        "request.speaks_of_tests": "test" in views.prose,
        "request.speaks_of_docs": any(stem in views.title for stem in ("doc", "document", "readm")),
        "given.count": len(anchors.paths),
        "given.is_test": any(stats.role(path) == "test" for path in anchors.paths),
        "given.change_terms": len(views.change),
    }
