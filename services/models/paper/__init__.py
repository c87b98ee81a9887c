"""The paper's method, and with it kind `cnn`. docs/method.md tells the paper's values from our own choices.

The paper is "Min-entropy sampling might lead to better generalization in deep text classification". A small network,
CNN-1, learns from the labeled texts and scores the candidates. A strategy picks by the entropy of those scores. A
second network, CNN-2, then learns from the picks alone, and shows how good they were.

To follow the paper, read these in order:

1. `preprocessing.py` turns words into padded token ids.
2. `options.py` and `network.py` define the network, and `training.py` trains it.
3. `estimator.py` makes CNN-1 and CNN-2 from it. `word_vectors.py` has CNN-2's pretrained embeddings.
4. `strategies.py` has the four ways to pick.

The other modules make this quick, and change no result. `adam.py` starts the training sooner, and `gradients.py` and
`windows.py` are for training on a CPU. `onnx_graph.py` and `prediction.py` score on ONNX Runtime.
"""
