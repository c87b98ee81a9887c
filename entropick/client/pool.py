"""One pool on the service."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from . import answers
from .finishing import batches_until_done
from .results import Completed, Completion, Evaluation, Selection, Suggestions, Topics
from .sources import Source, as_cell, as_label, as_upload
from .transport import ExportedFile, Transport, without_empty


def _by_id(values: Mapping[Any, Any]) -> dict[Any, Any]:
    return {as_cell(item_id): as_cell(value) for item_id, value in values.items()}


class Pool:
    """`info` describes the pool as it was after the last call that changed it."""

    def __init__(self, client: Transport, described: dict[str, Any]) -> None:
        self._client = client
        self.info = answers.Pool.model_validate(described)
        self.id = self.info.id
        self._path = f"/v1/pools/{self.id}"

    def __repr__(self) -> str:
        return f"Pool({self.id}, {self.info.counts})"

    def _get(self, route: str, **query: Any) -> bytes:
        return self._client.request("GET", self._path + route, params=query).content

    def _change(self, method: str, route: str, **options: Any) -> answers.Pool:
        response = self._client.request(method, self._path + route, **options)
        self.info = answers.Pool.model_validate_json(response.content)
        return self.info

    def _run_job(self, route: str, request: dict[str, Any], *, quiet: bool = False) -> dict[str, Any]:
        job = self._client.request("POST", self._path + route, json=request).json()
        return self._client.wait(job, quiet=quiet)

    def _select(self, request: dict[str, Any], *, quiet: bool = False) -> Selection:
        job = self._run_job("/selections", request, quiet=quiet)
        return Selection(self._client, job["id"], answers.SelectionResult.model_validate(job["result"]))

    def add(self, source: Source, **table_options: Any) -> answers.Pool:
        """Add items, from the same sources as `create_pool` takes."""
        with as_upload(source) as upload:
            return self._change("POST", "/items", params=table_options, **upload)

    def update(self, **changes: Any) -> answers.Pool:
        """Change the pool's `name`, `guidelines` or `goal`, or its classes, as in `rename_classes={"old": "new"}`."""
        if isinstance(changes.get("goal"), answers.Goal):
            changes["goal"] = changes["goal"].model_dump(exclude_unset=True)
        return self._change("PATCH", "", json=changes)

    def items(self, **filters: Any) -> Iterator[answers.ListedItem]:
        """The filters are `q`, `id`, `label`, `by_model`, `split`, `annotator`, `disputed`, `topic` and `topics`.

        With `versions=True`, each has the `version` that a write takes as `seen`.
        """
        if filters.get("id") == []:  # A URL cannot say this, and would match every item.
            return iter(())
        return map(answers.ListedItem.model_validate, self._client.pages(f"{self._path}/items", "items", **filters))

    def count_items(self, **filters: Any) -> int:
        """Count the items that `items` would list, without fetching them."""
        if filters.get("id") == []:
            return 0
        query = {name: value for name, value in filters.items() if value is not None} | {"limit": 1}
        return self._client.request("GET", f"{self._path}/items", params=query).json()["total"]

    def edit_items(self, changes: Iterable[Mapping[str, Any]], *, annotator: str | None = None) -> answers.Pool:
        """Each change has an `id`, and a new `text`, `meta` or `split`. It may have `seen`, as `label` explains."""
        entries = [{**change, "id": as_cell(change["id"])} for change in changes]
        return self._change("PATCH", "/items", json={"items": entries} | without_empty(annotator=annotator))

    def delete_items(
        self, ids: Iterable[Any], *, annotator: str | None = None, seen: Mapping[Any, int] | None = None
    ) -> answers.Pool:
        listed = [as_cell(item_id) for item_id in ([ids] if isinstance(ids, str) else ids)]
        optional = without_empty(annotator=annotator, seen=None if seen is None else _by_id(seen))
        return self._change("POST", "/items/delete", json={"ids": listed} | optional)

    def label(
        self,
        labels: Mapping[Any, Any],
        *,
        annotator: str | None = None,
        source: str = "human",
        final: bool = False,
        confidence: Mapping[Any, float | None] | None = None,
        seen: Mapping[Any, int] | None = None,
    ) -> answers.Pool:
        """Save labels by item id, from a mapping or a pandas Series. None or NaN takes a label or a skip back.

        In a multi-label pool, a label is a list of classes. With `source="model"` they are suggestions, and
        `confidence` may say by item id how sure the model is.
        With `final`, they settle their items, whatever the answers say.
        `seen` gives by item id the `version` that was read. If an item has changed since, this raises `stale`.
        """
        settling = {"final": True} if final else {}
        entries = [{"id": as_cell(item_id), "label": as_label(label), **settling} for item_id, label in labels.items()]
        for field, values in {"confidence": confidence, "seen": seen}.items():
            if values is not None:
                by_id = _by_id(values)
                entries = [entry | {field: by_id.get(entry["id"])} for entry in entries]
        return self._save_labels(entries, annotator, source)

    def skip(self, *ids: str, annotator: str | None = None) -> answers.Pool:
        """Keep these items from being picked."""
        return self._save_labels([{"id": as_cell(item_id), "skip": True} for item_id in ids], annotator, "human")

    def _save_labels(self, entries: list[dict[str, Any]], annotator: str | None, source: str) -> answers.Pool:
        body: dict[str, Any] = {"labels": entries}
        if (annotator, source) != (None, "human"):  # An older service knows neither field.
            body |= {"annotator": annotator, "source": source}
        return self._change("PUT", "/labels", json=body)

    def history(self, **filters: Any) -> Iterator[answers.LabelChange]:
        """List the changes to labels, the newest first. The filters are `id` and `annotator`.

        With `edits=True`, it also says who edited or deleted texts, and with `labels=False` as well, only that.
        """
        changes = self._client.pages(f"{self._path}/history", "history", **filters)
        return map(answers.LabelChange.model_validate, changes)

    def agreement(self) -> answers.Agreement:
        return answers.Agreement.model_validate_json(self._get("/agreement"))

    def invite(self, name: str, role: str = "annotator") -> answers.Invitation:
        """Let one person into this pool, as an `annotator` or a `reviewer`. Their key and link are given only now."""
        response = self._client.request("POST", f"{self._path}/members", json={"name": name, "role": role})
        return answers.Invitation.model_validate_json(response.content)

    def members(self) -> list[answers.Member]:
        return answers.Members.model_validate_json(self._get("/members")).members

    def remove_member(self, member_id: str) -> None:
        """End a member's key, and release their batch. Their answers stay."""
        self._client.request("DELETE", f"{self._path}/members/{quote(member_id, safe='')}")

    def select(self, size: int | None = None, **options: Any) -> Selection:
        """Pick a batch, and wait for it. `options` are a selection's fields, such as `purpose` or `share`."""
        return self._select({"size": size, **options})

    def batches(self, annotator: str | None = None, size: int = 50, **options: Any) -> Generator[Selection, None, None]:
        """Yield what this person should read next, until the pool meets its goal. `options` are a selection's fields.

        Picks that are left without an answer come again. It waits while colleagues hold the rest, and raises
        `needs_another_person` if this person cannot finish. Leaving the loop early releases the last batch.
        """
        request = {"size": size, "annotator": annotator, **options, "purpose": "finish"}
        return batches_until_done(self._client, lambda: self._select(request, quiet=True))

    def release(self, annotator: str | None = None, *, desk: str | None = None) -> None:
        """Give back the batches that are held for this annotator, or only those at one desk."""
        self._client.request("POST", f"{self._path}/release", json=without_empty(annotator=annotator, desk=desk))

    def progress(self) -> answers.PoolProgress:
        """Tell how good the model is, what is left, and what comes next. This starts no work."""
        return answers.PoolProgress.model_validate_json(self._get("/progress"))

    def evaluate(self, **options: Any) -> Evaluation:
        """Test whether picks train a better model than random texts. `options` are an evaluation's fields."""
        job = self._run_job("/evaluations", options)
        return Evaluation.model_validate(job["result"] | {"job_id": job["id"]})

    def audit(self, **options: Any) -> answers.AuditResult:
        """Rank the labels that are most likely to be wrong. `options` are an audit's fields."""
        return answers.AuditResult.model_validate(self._run_job("/audits", options)["result"])

    def topics(self, count: int | None = None) -> Topics:
        """Put every text into a topic. `items(topic=3)` then lists the texts of one."""
        job = self._run_job("/topics", {"count": count})
        return Topics.model_validate(job["result"] | {"job_id": job["id"]})

    def add_class_from(self, topic: answers.Topic, name: str) -> answers.Pool:
        """Add a class that the topic's words describe. This labels nothing."""
        return self.update(add_classes=[{"name": name, "description": ", ".join(topic.words)}])

    def suggest(
        self,
        *,
        max_items: int | None = None,
        max_tokens: int | None = None,
        max_cost: float | None = None,
        estimate: bool = False,
    ) -> Suggestions:
        """Ask the service's LLM about the items that have no suggestion. This needs at least one limit.

        With `estimate` it needs none, sends nothing, and forecasts the result. If the job fails or is interrupted,
        the pool keeps what was bought.
        """
        request = {"max_items": max_items, "max_tokens": max_tokens, "max_cost": max_cost, "estimate": estimate}
        job = self._run_job("/suggestions", request, quiet=estimate)
        return Suggestions.model_validate(job["result"] | {"job_id": job["id"]})

    def complete(self, **options: Any) -> Completion:
        """Let the model label as many candidates as the check sample allows, as in `max_error=0.05`."""
        job = self._run_job("/completions", options)
        return Completion.model_validate(job["result"] | {"job_id": job["id"]})

    def checks(self, limit: int = 100) -> answers.Checks:
        """Count the checks, and list the first that still wait for an answer."""
        return answers.Checks.model_validate_json(self._get("/checks", limit=limit))

    def completed(self, completion: str) -> Completed:
        """Return a completion's counts and `error_bound` as they are now, by its job id."""
        return Completed.model_validate_json(self._get(f"/completions/{completion}"))

    def train(self, **options: Any) -> answers.TrainingResult:
        """Train a model on every train label, and with `use_checks=True` on the checks too."""
        return answers.TrainingResult.model_validate(self._run_job("/models", options)["result"])

    def export(
        self,
        format: str = "jsonl",
        *,
        completion: str | None = None,
        guess_open: bool = False,
        original: bool = False,
        exact: bool = False,
        only_added: bool = False,
        current: bool = False,
        label: str | None = None,
    ) -> ExportedFile:
        """Return every item with its label. Saved as a file, JSON Lines give `create_pool` the same pool.

        With a completion's job id, that completion's labels join people's, and each has its `source`.
        `only_added` keeps the items that came after the loop before it, and `label` those with that label.
        A pool that came as references also has the format `ris`, with each decision as a keyword and a note.
        `current` adds today's label to each `original` record.
        """
        query = without_empty(
            format=format,
            completion=completion,
            guess_open=guess_open,
            original=original,
            exact=exact,
            only_added=only_added,
            current=current,
            label=label,
        )
        return self._client.download(f"{self._path}/export", query)

    def delete(self) -> None:
        self._client.request("DELETE", self._path)
