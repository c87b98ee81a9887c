"""One Label Studio project, through its API."""

import json
from collections.abc import Iterator
from typing import Any

import httpx2

from entropick.client.transport import ServiceError, http_client

PAGE_SIZE = 500
UNCERTAINTY_SAMPLING = "Uncertainty sampling"
TAB_TITLE = "Label next"

Json = dict[str, Any]


class Project:
    def __init__(self, url: str, token: str, number: int) -> None:
        self.number = number
        self._http, self._token = http_client(url), token
        # A personal access token is a JWT, which is only good for getting short-lived ones.
        self._personal = token.count(".") == 2
        if not self._personal:
            self._http.headers["Authorization"] = f"Token {token}"

    def _send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        try:
            return self._http.request(method, path, **options)
        except httpx2.TransportError as error:
            url = str(self._http.base_url)
            detail = f"Label Studio at {url} does not answer ({type(error).__name__})."
            raise ServiceError("unreachable", detail, params={"url": url}) from None

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self._send(method, path, **options)
        if response.status_code == 401 and self._personal:
            self._http.headers.pop("Authorization", None)
            response = self._send("POST", "/api/token/refresh/", json={"refresh": self._token})
            if response.is_success:
                self._http.headers["Authorization"] = f"Bearer {response.json()['access']}"
                response = self._send(method, path, **options)
        if response.status_code == 401:
            detail = "Label Studio refused the token. Use a personal access token, or turn legacy tokens on."
            raise ServiceError("label_studio_refused", detail, 401)
        if not response.is_success or (response.content and "json" not in response.headers.get("content-type", "")):
            # Not its body, which may repeat the project's secrets.
            detail = f"Label Studio answered {response.status_code} to {method} {path}. Check its URL and --project."
            raise ServiceError("label_studio_refused", detail, response.status_code, {"method": method, "path": path})
        return response.json() if response.content else None

    def read(self) -> Json:
        return self.call("GET", f"/api/projects/{self.number}/")

    def change(self, **settings: Any) -> None:
        """Label Studio drops some settings in silence, so they are read back."""
        self.call("PATCH", f"/api/projects/{self.number}/", json=settings)
        project = self.read()
        if lost := [name for name, value in settings.items() if project.get(name) != value]:
            detail = f"Label Studio did not keep the project's {' and '.join(lost)}."
            raise ServiceError("label_studio_ignored", detail, params={"settings": lost})

    def _pages(self, **query: Any) -> Iterator[Json]:
        page, seen = 1, 0
        while True:
            params = {"project": self.number, "page": page, "page_size": PAGE_SIZE, **query}
            try:
                answer = self.call("GET", "/api/tasks/", params=params)
            except ServiceError as error:
                if error.status == 404 and page > 1:  # past the last page: tasks were deleted meanwhile
                    return
                raise
            yield answer
            page, seen = page + 1, seen + len(answer["tasks"])
            if seen >= answer["total"] or not answer["tasks"]:
                return

    def task_pages(self, changed_after: str | None) -> Iterator[list[Json]]:
        """The tasks come with their annotations."""
        query = {}
        if changed_after:
            recent = _filter("updated_at", "Datetime", "greater", changed_after)
            query["query"] = json.dumps({"filters": recent})
        return (page["tasks"] for page in self._pages(fields="all", **query))

    def task_ids(self) -> set[int] | None:
        """Return the ids of all tasks, or None if the list changed while it was read, which could have hidden one."""
        pages = list(self._pages(include="id"))
        ids = {task["id"] for page in pages for task in page["tasks"]}
        return ids if all(page["total"] == len(ids) for page in pages) else None

    def show_first(self, version: str, ranked: list[tuple[int, list[Json]]]) -> None:
        """Put tasks, each with its suggestion, at the head of the labeling queue: the lowest score comes first."""
        predictions = [
            {"task": task_id, "model_version": version, "score": rank / len(ranked), "result": suggestion}
            for rank, (task_id, suggestion) in enumerate(ranked)
        ]
        created = self.call("POST", f"/api/projects/{self.number}/import/predictions", json=predictions)["created"]
        if created != len(ranked):
            detail = f"Label Studio kept only {created} of the {len(ranked)} picks."
            raise ServiceError("label_studio_ignored", detail, params={"kept": created, "count": len(ranked)})
        self._ensure_tab()
        self.change(model_version=version, sampling=UNCERTAINTY_SAMPLING)

    def _ensure_tab(self) -> None:
        """Add a tab that shows the same order, for a Label Studio that no longer offers uncertainty sampling."""
        views = self.call("GET", "/api/dm/views/", params={"project": self.number})
        if all(view["data"].get("title") != TAB_TITLE for view in views):
            tab = {"title": TAB_TITLE, "type": "list", "target": "tasks", "ordering": ["tasks:predictions_score"]}
            scored = _filter("predictions_score", "Number", "empty", value=False)
            self.call("POST", "/api/dm/views/", json={"project": self.number, "data": tab | {"filters": scored}})


def _filter(column: str, column_type: str, operator: str, value: object) -> Json:
    condition = {"filter": f"filter:tasks:{column}", "operator": operator, "type": column_type, "value": value}
    return {"conjunction": "and", "items": [condition]}
