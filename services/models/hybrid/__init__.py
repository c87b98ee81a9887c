"""Kind `hybrid`, the default. It joins a text's words, its pretrained vector, the classes' names and any suggestions.

1. `vectors.py` gives a text a vector with no download. An allowed encoder can take its place.
2. `pool_shape.py` learns from the unlabeled pool which directions matter, and where each class's name points.
3. `trust.py` finds how far the labels bear out the words, the vectors, the names and the suggestions.
4. `training.py` fits the weights.
5. `multi_label.py` does the last two steps for several labels a text.

`entropick/prediction/hybrid.py` puts the parts' scores together.
"""
