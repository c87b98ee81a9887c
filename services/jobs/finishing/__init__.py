"""The use cases of finishing a pool. They read and write the store, and leave the method to `services/finishing`.

A person's next batch starts in `jobs/purposes/finish.py`, which uses these in turn:

1. `pool_loop.py` loads where a pool's loop stands, with its `team.py`, their `opinions.py`, and `small_classes.py`.
2. `advancing.py` takes the loop one step further, and `picks.py` ranks that step's texts. `added_texts.py`,
   `earlier_checks.py` and `expected_misses.py` each add one thing to a step.
3. `progress.py` tells people how the pool stands, with `quality.py`, `suggestion_agreement.py` and `searching.py`.
   `waiting.py` says why someone got no texts.

`delivery.py`, `status.py` and `export.py` join the model's labels with the pool as it is now. Those labels come from a
loop, or from a completion, for which users take the steps `by_hand/`.
"""
