"""Sentence encoders, and kind `encoder`: logistic regression on the vectors of a frozen one.

`files.py` finds an encoder's files, `recipe.py` reads how it turns a text into a vector, and `graphs.py` makes the
graph that ONNX Runtime runs. `layers.py` pools what that gives. `loading.py` puts them together, as the
`SentenceEncoder` that other kinds use too.
"""
