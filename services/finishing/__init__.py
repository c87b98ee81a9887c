"""Which texts may keep a model's label. It all works on arrays, and docs/method.md has the argument.

1. `goal.py` is what the user asks for, and `bounds.py` the exact bound, from a sample's errors to those outside it.
2. `forecast.py` is the one reasoning on how much to teach, how many checks to draw, and what is left to read.
3. `parts.py` has the texts that one sample speaks for, and `loop.py` decides what people read next.
4. `model/` has the loop's model, which guesses the labels and says how likely each guess is to be wrong.
5. `people.py` and `missed.py` estimate what the bound does not cover: people's own errors, and each class's misses.
6. `sample.py`, `cut.py` and `advice.py` serve completions, for which users draw the checks themselves.

`jobs/finishing` has the use cases, which bring these arrays from the store and save what comes of them.
"""
