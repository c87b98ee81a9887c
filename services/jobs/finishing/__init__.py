"""The use cases of finishing a pool. The method behind them is in `services/finishing`.

1. `pool_loop.py` loads where a pool's loop stands, with its `team.py`, their `opinions.py`, and `small_classes.py`.
2. `progress.py`, `quality.py` and `waiting.py` tell that to people.
3. `advancing.py` takes the loop one step further for a selection. `guessing.py` is its model, and `picks.py` ranks its
   texts. `added_texts.py`, `earlier_checks.py` and `expected_misses.py` each add one thing to a step.
4. `delivery.py`, `status.py` and `export.py` join the model's labels with the pool as it is now.
5. `checks.py`, `stopping.py`, `completion.py` and `open_items.py` serve those who take the steps by hand.
"""
