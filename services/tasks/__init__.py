"""What differs between one label for a text and several: the link function, doubt, the decision and the metrics.

`task.py` has the protocol. Elsewhere, code asks a pool's or a model's `task`, and never which one that is.
"""
