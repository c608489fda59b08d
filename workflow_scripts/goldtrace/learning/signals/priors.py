"""What a file is and what is wanted, whatever the query's words."""

from goldtrace.index.roles import NEVER_GOLD, role_of
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import BOTH, RANKED, SHARE, VALUE, Features
from goldtrace.learning.query import Query
from goldtrace.learning.signals.matches import Views
from goldtrace.learning.statistics import SnapshotStatistics


def add_priors(
    sheet: Features, survey: SnapshotStatistics, query: Query, views: Views, anchors: Anchors
) -> None:
    for role in ("source", "test", "fixture", "example", "docs", "config"):
        sheet.add(f"file.is_{role}", survey.roles.among(role), VALUE)
    sheet.add("file.is_not_written", survey.roles.among(*NEVER_GOLD), VALUE)
    sheet.add("file.length", survey.text.field.lengths, (*BOTH, "rank"))
    sheet.add("file.name_length", survey.name.field.lengths, VALUE)
    sheet.add("file.depth", survey.depths, SHARE)
    sheet.add("file.stands_for_folder", survey.stands_for_folder, VALUE)
    sheet.add("file.folder_size", survey.folders.sizes, VALUE)
    sheet.add("file.namesakes", survey.names.sizes, VALUE)
    sheet.add("file.extension_share", survey.extensions.sizes, SHARE)
    sheet.add("symbol.count", survey.symbols.field.lengths, SHARE)
    sheet.add("graph.imports", survey.degrees["imports"], SHARE)
    sheet.add("graph.imported", survey.degrees["imported"], SHARE)
    sheet.add("graph.refers", survey.degrees["refers"], RANKED)
    sheet.add("graph.referred", survey.degrees["referred"], SHARE)
    sheet.add("tests.pairs", survey.degrees["tests"], VALUE)
    sheet.facts |= {
        "request.wants_source": query.want == "source",
        "request.wants_tests": query.want == "tests",
        "request.wants_related": query.want == "related",
        "request.speaks_of_tests": "test" in views.prose,
        "request.speaks_of_docs": any(stem in views.title for stem in ("doc", "document", "readm")),
        "given.count": len(anchors.paths),
        "given.is_test": any(role_of(path) == "test" for path in anchors.paths),
        "given.change_terms": len(views.change),
    }
