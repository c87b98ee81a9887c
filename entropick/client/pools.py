"""The client, which creates and finds pools."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from . import answers
from .batches import prediction_requests
from .pool import Pool
from .results import Evaluation, Pick, Selection
from .sources import Source, as_upload
from .transport import Transport, without_empty

__all__ = ["Client", "Evaluation", "Pick", "Pool", "Selection"]


class Client(Transport):
    def create_pool(
        self,
        source: Source,
        *,
        name: str | None = None,
        classes: Iterable[str | dict[str, str]] | Mapping[str, str] | None = None,
        guidelines: str | None = None,
        multi_label: bool = False,
        goal: Mapping[str, Any] | answers.Goal | None = None,
        **table_options: Any,
    ) -> Pool:
        """Upload items as a new pool. `table_options` say how to read a table, as in `text_column="body"`.

        A class is a name, or `{"name": ..., "description": ...}`. `classes` may also map names to descriptions.
        `goal` has any of `max_error`, `confidence` and `max_answers`.
        """
        if isinstance(classes, Mapping):
            classes = [
                {"name": key, "description": text} if isinstance(text, str) else key for key, text in classes.items()
            ]
        given = list(classes or [])
        names = [entry["name"] if isinstance(entry, dict) else entry for entry in given]
        query = without_empty(name=name, classes=names, multi_label=multi_label) | table_options
        if goal is not None:
            query["goal"] = json.dumps(dict(goal))
        with as_upload(source) as upload:
            pool = Pool(self, self.request("POST", "/v1/pools", params=query, **upload).json())
        # These can be too long for a URL.
        described = [entry for entry in given if isinstance(entry, dict)]
        if changes := without_empty(add_classes=described, guidelines=guidelines):
            pool.update(**changes)
        return pool

    def preview(self, source: Source, *, pool_id: str | None = None, **table_options: Any) -> answers.Preview:
        """Show how an upload would be read, as a new pool or as an addition to `pool_id`. This stores nothing.

        If the items cannot be read, `error` says why, and `guess` may say which columns hold the texts.
        """
        query = without_empty(pool_id=pool_id) | table_options
        with as_upload(source) as upload:
            response = self.request("POST", "/v1/previews", params=query, **upload)
        return answers.Preview.model_validate_json(response.content)

    def pool(self, pool_id: str) -> Pool:
        return Pool(self, self.request("GET", f"/v1/pools/{pool_id}").json())

    def pools(self, q: str | None = None) -> Iterator[Pool]:
        """List the pools, the newest first: all, or those whose name holds the words of `q`."""
        return (Pool(self, described) for described in self.pages("/v1/pools", "pools", q=q))

    def me(self) -> answers.Me:
        """Tell whose key this is. A member's has their `name`, their `role` and their one `pool_id`."""
        return answers.Me.model_validate_json(self.request("GET", "/v1/me").content)

    def predict(
        self, model_id: str, texts: Iterable[str] | None = None, *, embeddings: Iterable[Sequence[float]] | None = None
    ) -> list[answers.Prediction]:
        """Predict any number of texts. A model of kind `provided` takes `embeddings` in their place."""
        predictions = []
        for request in prediction_requests(texts, embeddings):
            answer = self.request("POST", f"/v1/models/{model_id}/predict", json=request)
            predictions += answers.Predictions.model_validate_json(answer.content).predictions
        return predictions

    def export_model(self, model_id: str) -> bytes:
        """Return the file that `entropick.load_model` opens."""
        return self.request("GET", f"/v1/models/{model_id}/export").content
