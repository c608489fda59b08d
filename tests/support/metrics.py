from goldtrace.index.functions import gold_functions
from goldtrace.score.catalog import measure, measure_in_view
from goldtrace.score.definitions import ranked_functions


def every_value(case):
    """All that scoring stores for a ranking that is the same in both views."""

    def functions(path):
        return [
            (one["qualified"], one["start_line"], one["end_line"]) for one in case.files.definitions(path)
        ]

    case.gold_functions = gold_functions(case.gold_rows, None)
    case.functions = ranked_functions(case.hits, functions)
    return dict(measure(case)) | measure_in_view(case, "wanted") | measure_in_view(case, "all")
