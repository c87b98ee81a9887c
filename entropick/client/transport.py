"""What `Client`, pools and selections share: requests that are safe to repeat, and following a job."""

import json
import os
import ssl
import sys
import time
import uuid
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from typing import Self  # The client alone also runs on Python 3.10, which lacks this.

    # These are imported on first use, because `load_model` needs only the answers' shapes.
    import httpx2
    from tqdm import tqdm

    from .answers import Notice

BAR_FORMAT = "{desc:<12}{percentage:3.0f}% |{bar:30}| {elapsed}"
RETRIED_STATUSES = (429, 502, 503, 504)
ENDED = ("succeeded", "failed", "cancelled")


class Answer(BaseModel):
    """An answer keeps the fields of a newer service that this client does not know."""

    model_config = ConfigDict(extra="allow", protected_namespaces=())


class ServiceError(Exception):
    """The service refused a request, could not be reached, or a job did not succeed."""

    def __init__(self, code: str, detail: str, status: int | None = None, params: dict[str, Any] | None = None) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.status = status
        self.params = params or {}  # the values that `detail` is made of, which an older service does not send


class ExportedFile(bytes):
    """A file's bytes. Its `warnings` say if cells were changed, so that a spreadsheet does not run them."""

    warnings: "list[Notice]"


def http_client(url: str, headers: dict[str, str] | None = None) -> "httpx2.Client":
    import httpx2

    # A proxy from the environment must not get the texts that are meant for this machine.
    local = httpx2.URL(url).host in ("127.0.0.1", "localhost", "::1")
    # Plain HTTP on this machine needs no certificates, and loading them takes a quarter of a second.
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if local and httpx2.URL(url).scheme == "http" else True
    timeout = httpx2.Timeout(600, connect=10)
    return httpx2.Client(base_url=url, headers=headers, timeout=timeout, trust_env=not local, verify=verify)


def without_empty(**fields: Any) -> dict[str, Any]:
    """Leave out the fields that are not set, since an older service may refuse their names."""
    return {name: value for name, value in fields.items() if value}


class Transport:
    def __init__(
        self, url: str = "http://127.0.0.1:8000", api_key: str | None = None, *, progress: bool = True, retries: int = 5
    ) -> None:
        """`api_key` defaults to ENTROPICK_API_KEY. Retries wait 0.25 s, and twice as long each time."""
        api_key = api_key or os.environ.get("ENTROPICK_API_KEY")
        self._http = http_client(url, {"Authorization": f"Bearer {api_key}"} if api_key else {})
        self._progress, self._retries = progress, retries

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def request(self, method: str, path: str, **options: Any) -> "httpx2.Response":
        """Call any route. All tries of a POST or a PATCH carry one Idempotency-Key, so it takes effect once."""
        import httpx2

        if method in ("POST", "PATCH"):
            options["headers"] = {"Idempotency-Key": uuid.uuid4().hex} | options.get("headers", {})
        for tries in range(self._retries + 1):
            time.sleep(0.125 * 2**tries if tries else 0)
            try:
                response = self._http.request(method, path, **options)
            except httpx2.TransportError as error:
                url = str(self._http.base_url)
                detail = f"The service at {url} does not answer: {error}"
                failure = ServiceError("unreachable", detail, params={"url": url})
                continue
            if response.is_success or (tries and method == "DELETE" and response.status_code == 404):
                return response
            failure = _refusal(response)
            if response.status_code not in RETRIED_STATUSES:
                break
        raise failure

    def pages(self, path: str, key: str, **filters: Any) -> Iterator[dict[str, Any]]:
        """Yield every entry of a list that the service answers in pages."""
        query: dict[str, Any] = {"limit": 1000} | {name: value for name, value in filters.items() if value is not None}
        while True:
            page = self.request("GET", path, params=query).json()
            yield from page[key]
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]

    def progress_bar(self, *, quiet: bool = False, **options: Any) -> "tqdm":
        """Return a bar that is hidden if this client shows none."""
        from tqdm import tqdm

        return tqdm(disable=quiet or not self._progress, **options)

    def wait(self, job: dict[str, Any], *, cancel_on_interrupt: bool = True, quiet: bool = False) -> dict[str, Any]:
        """Return the job once it has succeeded, and show a progress bar meanwhile unless `quiet`."""
        with self.progress_bar(total=1.0, desc="queued", bar_format=BAR_FORMAT, quiet=quiet) as bar:
            started, shown = time.monotonic(), None
            try:
                while job["status"] not in ENDED:
                    wait = min(2, 0.3 + (time.monotonic() - started) / 30)
                    job = self._poll(job["id"], wait)
                    if job["progress"] != shown or sys.stderr.isatty():
                        shown = job["progress"]
                        bar.n = max(bar.n, shown["fraction"])
                        bar.set_description_str(shown["stage"])
            except KeyboardInterrupt:
                if cancel_on_interrupt:
                    self.request("POST", f"/v1/jobs/{job['id']}/cancel")
                raise
        if job["status"] != "succeeded":
            raise _failure_of(job)
        return job

    def _poll(self, job_id: str, wait: float) -> dict[str, Any]:
        try:
            return self.request("GET", f"/v1/jobs/{job_id}", params={"wait": wait}).json()
        except ServiceError as error:
            if error.code != "too_many_waiting":
                raise
        time.sleep(wait)
        return self.request("GET", f"/v1/jobs/{job_id}").json()

    def export(
        self,
        job_id: str,
        format: str = "csv",
        *,
        original: bool = False,
        exact: bool = False,
        current: bool = False,
        only_open: bool = False,
        label: str | None = None,
    ) -> ExportedFile:
        """Return a job's picks or points as a file.

        `original` gives the picks' records as they were uploaded, and `exact` leaves a CSV's cells unescaped.
        `current` gives their present labels, and `only_open` leaves out those that are labeled or skipped by now.
        `label` keeps the picks with that label, which is the one that the job saw unless `current` is set.
        """
        query = {"format": format, "original": original, "exact": exact, "current": current, "only_open": only_open}
        return self.download(f"/v1/jobs/{job_id}/export", query | without_empty(label=label))

    def download(self, path: str, query: dict[str, Any]) -> ExportedFile:
        from .answers import Notice  # That module imports this one.

        response = self.request("GET", path, params=query | {"count_escapes": True})
        file = ExportedFile(response.content)
        file.warnings = list(map(Notice.model_validate, json.loads(response.headers.get("Entropick-Warnings", "[]"))))
        return file

    def report(self, job_id: str) -> bytes:
        """Return a job's report, which is one HTML page."""
        return self.request("GET", f"/v1/jobs/{job_id}/report").content

    def release(self, job_id: str) -> None:
        """End the hold on a selection's picks."""
        self.request("POST", f"/v1/jobs/{job_id}/release")


def _failure_of(job: dict[str, Any]) -> ServiceError:
    if error := job["error"]:
        return ServiceError(error["code"], error["detail"], params=error.get("params"))
    return ServiceError("cancelled", f"The job {job['id']} was cancelled.", params={"job_id": job["id"]})


def _refusal(response: "httpx2.Response") -> ServiceError:
    if "problem+json" in response.headers.get("content-type", ""):
        problem = response.json()
        return ServiceError(problem["code"], problem["detail"], response.status_code, problem.get("params"))
    detail = f"{response.url} answered {response.status_code}. Is that an Entropick service?"
    return ServiceError("unexpected_answer", detail, response.status_code, {"url": str(response.url)})
