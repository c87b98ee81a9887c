"""Find every text of one class. It all works on arrays, and docs/method.md has the argument.

1. `ranker.py` scores how like the class each text is, and `batches.py` takes the likeliest and explores.
2. `evidence.py` works out which of the answers so far are evidence, and `recall.py` says whether that is enough.
"""
