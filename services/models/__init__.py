"""The kinds of model, and how any of them is trained, measured and run. They get arrays, and know no database.

`estimator.py` has the protocol, with its optional parts in `traits.py` and `abilities.py`. `registry.py` lists the
kinds. Each has one module or folder: `paper/` (the CNN), `hybrid/`, `linear.py`, `encoder/`, `finetuned/` and
`provided.py`.
"""

import warnings

# scikit-learn suspects a regression problem when most labels differ, as they do with many classes and few labels.
warnings.filterwarnings("ignore", "The number of unique classes")
