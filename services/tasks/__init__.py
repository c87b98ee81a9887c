"""What differs between one label for a text and several: doubt, calibration and the metrics.

`task.py` has the protocol. Elsewhere, code asks a pool's or a model's `task`, and never which one that is.
A task extends a link from `entropick/prediction/links.py`, which has the probabilities and the decision.
"""
