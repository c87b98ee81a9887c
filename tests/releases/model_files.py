"""A small model file of each kind. An encoder's own files are large and public, so a recording leaves them out."""

import io
import zipfile

from entropick.services.models.encoder.files import EncoderFiles
from entropick.services.models.encoder.graphs import int8_graph
from tests.releases.picks import HYBRID, LINEAR, SCORERS, TINY_CNN
from tests.samples import reviews, tagged, texts

TEXTS = {"texts": ["a great and clever film", "dreary, awful", "a superb purple walrus", "", "zebra 斑马"]}
EMBEDDINGS = {"embeddings": [[0, 1], [1, 1]]}
GRAPH, TOKENIZER = "encoder/model.onnx", "encoder/tokenizer.json"
WITH_ENCODER = {"encoder": SCORERS["encoder"], "hybrid-with-encoder": HYBRID}


def inputs_for(name):
    return EMBEDDINGS if name == "provided" else TEXTS


def trained_models(server, encoder_server):
    """Yield each file's name, with the server that holds its model and that model's id."""

    def train(service, items, model, **fields):
        job_id = service.start(service.pool(items, **fields), "models", model=model)
        return service, service.result(job_id)["model"]["id"]

    for name, model in {"hybrid": HYBRID, "linear": LINEAR}.items():
        yield name, *train(server, reviews(20), model)
        yield f"multi-label-{name}", *train(server, tagged(40), model, multi_label=True)
    for name, model in WITH_ENCODER.items():
        yield name, *train(encoder_server, reviews(20), model)
    yield "cnn", *train(server, reviews(20), TINY_CNN)
    embedded = [item | {"embedding": [item["label"] == "pos", 1]} for item in reviews(20)]
    yield "provided", *train(server, embedded, SCORERS["provided"])
    yield "find", server, server.select(server.pool(reviews(20) + texts("great")), size=1, target="pos")["model"]["id"]


def without_encoder(model_file):
    smaller = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(model_file)) as whole, zipfile.ZipFile(smaller, "w") as archive:
        for name in whole.namelist():
            if name not in (GRAPH, TOKENIZER):
                archive.writestr(name, whole.read(name))
    return smaller.getvalue()


def add_encoder(path, encoder_folder, *, in_int8):
    graph = int8_graph(EncoderFiles(encoder_folder)) if in_int8 else encoder_folder / "model.onnx"
    with zipfile.ZipFile(path, "a") as archive:
        archive.write(graph, GRAPH)
        archive.write(encoder_folder / "tokenizer.json", TOKENIZER)
