from goldtrace.score.catalog import measure, measure_in_view


def every_value(case):
    """All that scoring stores for a ranking that is the same in both views."""
    return dict(measure(case)) | measure_in_view(case, "wanted") | measure_in_view(case, "all")
