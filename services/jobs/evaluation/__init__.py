"""The evaluation job: train a new model, the successor, on each strategy's picks, and compare it with random picks.

One training is a trial, and runs as a subjob. The trials of one strategy at one size make a point.
"""
