"""The use cases of finishing a pool. The method behind them is in `services/finishing`.

1. `pool_loop.py` loads where a pool's loop stands, with its `team.py` and their `opinions.py`. `progress.py`,
   `quality.py` and `waiting.py` tell that to people.
2. `guessing.py` is the loop's model, and `advancing.py` takes the loop one step further for a selection. `picks.py`
   chooses the texts that need a ranking, also for the searches of `small_classes.py`.
3. `delivery.py`, `status.py` and `export.py` join the model's labels with the pool as it is now.
4. `checks.py`, `stopping.py`, `completion.py` and `open_items.py` serve those who take the steps by hand.
"""
