"""The client's verbs."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from entropick.api.schemas import answers, results
from entropick.client.sources import Source, as_cell, as_upload
from entropick.client.transport import Transport


class Client(Transport):
    def create_pool(
        self, source: Source, *, name: str | None = None, classes: list[str] | None = None, **table_options: Any
    ) -> "Pool":
        """`table_options` are such as `text_column="body"`."""
        fields = {key: value for key, value in {"name": name, "classes": classes}.items() if value}
        with as_upload(source) as upload:
            return Pool(self, self.request("POST", "/v1/pools", params=fields | table_options, **upload).json())

    def pool(self, pool_id: str) -> "Pool":
        return Pool(self, self.request("GET", f"/v1/pools/{pool_id}").json())

    def pools(self) -> Iterator["Pool"]:
        """The newest first."""
        return (Pool(self, described) for described in self.pages("/v1/pools", "pools"))

    def predict(self, model_id: str, texts: Iterable[str]) -> list[answers.Prediction]:
        answer = self.request("POST", f"/v1/models/{model_id}/predict", json={"texts": list(texts)})
        return answers.Predictions.model_validate_json(answer.content).predictions

    def export(self, job_id: str, format: answers.ExportFormat = "csv") -> bytes:
        return self.request("GET", f"/v1/jobs/{job_id}/export", params={"format": format}).content

    def report(self, job_id: str) -> bytes:
        """One HTML page."""
        return self.request("GET", f"/v1/jobs/{job_id}/report").content

    def pages(self, path: str, key: str) -> Iterator[dict[str, Any]]:
        query: dict[str, Any] = {"limit": 1000}
        while True:
            page = self.request("GET", path, params=query).json()
            yield from page[key]
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]


class Pick(results.Pick):
    text: str
    meta: dict[str, Any] | None


class Evaluation(results.EvaluationResult):
    job_id: str


@dataclass(frozen=True)
class Selection:
    """Iterate over it for the picks with their texts, the best first."""

    client: Client
    job_id: str
    result: results.SelectionResult

    @property
    def ids(self) -> list[str]:
        return self.result.ids

    @cached_property
    def picks(self) -> list[Pick]:
        return [Pick.model_validate(json.loads(line)) for line in self.client.export(self.job_id, "jsonl").splitlines()]

    def __iter__(self) -> Iterator[Pick]:
        return iter(self.picks)

    def __len__(self) -> int:
        return len(self.ids)


class Pool:
    """`info` is the pool as of the last call that changed it."""

    def __init__(self, client: Client, described: dict[str, Any]) -> None:
        self._client = client
        self.info = answers.Pool.model_validate(described)
        self.id = self.info.id

    def __repr__(self) -> str:
        return f"Pool({self.id}, {self.info.counts})"

    def _change(self, method: str, part: str, **options: Any) -> answers.Pool:
        self.info = answers.Pool.model_validate(
            self._client.request(method, f"/v1/pools/{self.id}/{part}", **options).json()
        )
        return self.info

    def _run(self, kind: str, request: dict[str, Any]) -> dict[str, Any]:
        return self._client.wait(self._client.request("POST", f"/v1/pools/{self.id}/{kind}", json=request).json())

    def add(self, source: Source, **table_options: Any) -> answers.Pool:
        with as_upload(source) as upload:
            return self._change("POST", "items", params=table_options, **upload)

    def items(self) -> Iterator[answers.StoredItem]:
        return map(answers.StoredItem.model_validate, self._client.pages(f"/v1/pools/{self.id}/items", "items"))

    def label(self, labels: Mapping[Any, Any]) -> answers.Pool:
        """By id. None or NaN takes a label or a skip back. A pandas Series will do."""
        entries = [{"id": as_cell(item_id), "label": as_cell(label)} for item_id, label in labels.items()]
        return self._change("PUT", "labels", json={"labels": entries})

    def skip(self, *ids: str) -> answers.Pool:
        """Never pick these."""
        return self._change("PUT", "labels", json={"labels": [{"id": as_cell(each), "skip": True} for each in ids]})

    def select(self, size: int, **options: Any) -> Selection:
        """`options` are a selection's fields, such as `purpose="train"`."""
        job = self._run("selections", {"size": size, **options})
        return Selection(self._client, job["id"], results.SelectionResult.model_validate(job["result"]))

    def evaluate(self, **options: Any) -> Evaluation:
        job = self._run("evaluations", options)
        return Evaluation(job_id=job["id"], **job["result"])

    def audit(self, **options: Any) -> results.AuditResult:
        return results.AuditResult.model_validate(self._run("audits", options)["result"])

    def export(self, format: answers.PoolFormat = "jsonl") -> bytes:
        """Every item with its label. Saved as a file, JSON Lines give `create_pool` the same pool."""
        return self._client.request("GET", f"/v1/pools/{self.id}/export", params={"format": format}).content

    def delete(self) -> None:
        self._client.request("DELETE", f"/v1/pools/{self.id}")
