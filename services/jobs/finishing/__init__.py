"""The use cases of finishing a pool. The method behind them is in `services/finishing`.

1. `checks.py` loads the check draws, and `stopping.py` says how the labeling stands after a round.
2. `completion.py` is the job that gives the model's labels, and `open_items.py` knows what it leaves to people.
3. `status.py` and `export.py` join a completion with the pool as it is now.
"""
