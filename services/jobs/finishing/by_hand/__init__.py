"""Finishing by hand: the user labels, draws the checks and asks for a completion, each as a step of its own.

1. `stopping.py` says after each selection of purpose label whether more labels will help.
2. `checks.py` loads what the selections of purpose check have drawn.
3. `completion.py` is the job that gives the model's labels, with its `result.py`, `warnings.py` and `report.py`.
4. `open_items.py` lets a selection pick among the texts that a completion left to people.
"""
