"""Compare today's answers with those that a release gave."""

import pytest


def assert_holds(now, then, place, tolerance=1e-4):
    """Today's answer has all that the release's had. It may have more fields."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{place}: {key} is gone"
            assert_holds(now[key], value, f"{place}.{key}", tolerance)
        if then.keys() == {"code", "detail"}:
            assert isinstance(now["params"], dict), place
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{number}]", tolerance)
    else:
        assert now == (pytest.approx(then, abs=tolerance) if isinstance(then, float) else then), place
