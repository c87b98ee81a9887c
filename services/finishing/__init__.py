"""Which candidates may keep a model's label. It all works on arrays, and docs/finishing.md has the argument.

1. `sample.py` works out which check items count, and for which candidates they speak.
2. `bounds.py` is the exact bound, from the errors in a sample to the errors outside it.
3. `cut.py` orders the candidates, and cuts the order where the bound would break.
4. `advice.py` estimates the cheapest way to finish, and `intervals.py` says how good the model is.
"""
