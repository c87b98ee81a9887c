"""How good the picks and the labels are.

Each part is a class that opens one data set. Its `runs(seed)` names the runs of that seed, without starting them.
"""

from collections.abc import Callable, Iterator

NamedRuns = Iterator[tuple[str, Callable[[], dict]]]
