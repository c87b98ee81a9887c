"""The loop's model, which guesses the open texts' labels.

`guessing.py` is the place to start reading. It joins a model of the texts, from `text_model.py`, with what the items
bring with them, from `item_signals.py`. `weighing.py` finds how far each of those can be trusted.
"""
