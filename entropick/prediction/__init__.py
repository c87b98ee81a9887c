"""From texts and a model's arrays to predictions. The service and `entropick.load_model` both run this code.

It also ships with the client, so it runs on Python 3.10, and needs neither the service nor SciPy nor Numba.

1. `model_file.py` opens an exported model, and `shapes.py` checks its arrays.
2. `words.py` splits texts into words, and `terms.py` weighs those. `static_vectors.py` gives them pretrained vectors.
3. `hybrid.py` adds up the parts' scores, and `combiners.py` makes logits of them.
4. `links.py` turns logits into probabilities and labels, and `predictions.py` into answers.

`text_model.py` takes a list of texts through steps 2 and 3. The service does that for a pool, with its caches.
"""
