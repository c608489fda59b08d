import numpy as np
import pytest

from goldtrace.arms.top_k import leaders, rounded_leaders


@pytest.mark.parametrize("floor", [0.0, -np.inf])
@pytest.mark.parametrize("size", [0, 3, 50, 2000])
def test_rounding_only_the_contenders_changes_no_leader(size, floor):
    random = np.random.default_rng(size)
    for count in (1, 5, 100):
        for odd in (0.0, 1e-12, np.nan, np.inf, -np.inf):
            for share in (0.02, 0.5, 0.99):
                scores = random.integers(-2, 30, size) + random.uniform(-1e-9, 1e-9, size)
                scores[random.random(size) < share] = odd
                best = leaders(scores.round(9), count, floor)
                places, rounded = rounded_leaders(scores, count, floor, 9)
                assert (places.tolist(), rounded.tolist()) == (best.tolist(), scores.round(9)[best].tolist())
