"""A part's side of shared work: score or embed some segments, and leave the arrays where any worker finds them."""

import base64
from typing import Any

import numpy as np

from entropick.services.scoring.scores import SCORERS
from entropick.services.store import models, parts
from entropick.services.store.parts import Outcome
from entropick.services.store.snapshots import Snapshot
from entropick.services.text import encoders
from entropick.services.text.embeddings import embed_segment
from entropick.services.training.workbench import Workbench


def run_share(bench: Workbench, _snapshot: Snapshot, request: dict[str, Any]) -> Outcome:
    corpus, pieces = bench.corpus, request["pieces"]
    segments = [corpus.segments[piece["segment"]] for piece in pieces]
    if "encoder" in request:
        encoder = encoders.load(corpus.settings, request["encoder"])
        results = [embed_segment(corpus, encoder, segment) for segment in segments]
    else:
        with bench.store.read() as connection:
            model = models.get(connection, request["model"])

        def score_piece(number: int) -> dict[str, np.ndarray]:
            wanted = np.unpackbits(np.frombuffer(base64.b64decode(pieces[number]["rows"]), np.uint8))
            return SCORERS[model.kind](model, corpus.only(segments[number]))(np.flatnonzero(wanted))

        with corpus.progress.stage("scoring", 0.9):
            results = list(corpus.in_threads(score_piece, range(len(pieces))))
    with bench.store.write() as connection:
        for piece, arrays in zip(pieces, results, strict=True):
            parts.share_arrays(connection, request["job_key"], piece["key"], arrays)
    return Outcome({})
