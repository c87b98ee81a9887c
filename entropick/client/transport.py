"""Requests that are safe to repeat, and waiting for jobs."""

import os
import ssl
import sys
import time
import uuid
from types import TracebackType
from typing import TYPE_CHECKING, Any

import httpx2
from pydantic import BaseModel, ConfigDict
from tqdm import tqdm

if TYPE_CHECKING:
    from typing import Self  # The client alone also runs on Python 3.10, which lacks this.

BAR_FORMAT = "{desc:<12}{percentage:3.0f}% |{bar:30}| {elapsed}"
RETRIED_STATUSES = (429, 502, 503, 504)
ENDED = ("succeeded", "failed", "cancelled")


class Answer(BaseModel):
    """An answer keeps the fields of a newer service that this client does not know."""

    model_config = ConfigDict(extra="allow", protected_namespaces=())


class ServiceError(Exception):
    """The service refused a request, could not be reached, or a job did not succeed."""

    def __init__(self, code: str, detail: str, status: int | None = None) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.status = status


def http_client(url: str, headers: dict[str, str] | None = None) -> httpx2.Client:
    # A proxy from the environment must not get the texts that are meant for this machine.
    local = httpx2.URL(url).host in ("127.0.0.1", "localhost", "::1")
    # Plain HTTP on this machine needs no certificates, and loading them takes a quarter of a second.
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if local and httpx2.URL(url).scheme == "http" else True
    timeout = httpx2.Timeout(600, connect=10)
    return httpx2.Client(base_url=url, headers=headers, timeout=timeout, trust_env=not local, verify=verify)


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

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def request(self, method: str, path: str, **options: Any) -> httpx2.Response:
        """Call any route. All tries of a POST or a PATCH carry one Idempotency-Key, so it takes effect once."""
        if method in ("POST", "PATCH"):
            options["headers"] = {"Idempotency-Key": uuid.uuid4().hex} | options.get("headers", {})
        for tries in range(self._retries + 1):
            time.sleep(0.125 * 2**tries if tries else 0)
            try:
                response = self._http.request(method, path, **options)
            except httpx2.TransportError as error:
                failure = ServiceError("unreachable", f"The service at {self._http.base_url} does not answer: {error}")
                continue
            if response.is_success or (tries and method == "DELETE" and response.status_code == 404):
                return response
            failure = _refusal(response)
            if response.status_code not in RETRIED_STATUSES:
                break
        raise failure

    def _poll(self, job_id: str, wait: float) -> dict[str, Any]:
        try:
            return self.request("GET", f"/v1/jobs/{job_id}", params={"wait": wait}).json()
        except ServiceError as error:
            if error.code != "too_many_waiting":
                raise
        time.sleep(wait)
        return self.request("GET", f"/v1/jobs/{job_id}").json()

    def wait(self, job: dict[str, Any], *, cancel_on_interrupt: bool = True) -> dict[str, Any]:
        """Show a progress bar, and give the job once it has succeeded."""
        with tqdm(total=1.0, desc="queued", bar_format=BAR_FORMAT, disable=not self._progress) as bar:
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
            error = job["error"] or {"code": "cancelled", "detail": f"The job {job['id']} was cancelled."}
            raise ServiceError(error["code"], error["detail"])
        return job


def _refusal(response: httpx2.Response) -> ServiceError:
    if "problem+json" in response.headers.get("content-type", ""):
        return ServiceError(response.json()["code"], response.json()["detail"], response.status_code)
    detail = f"{response.url} answered {response.status_code}. Is that an Entropick service?"
    return ServiceError("unexpected_answer", detail, response.status_code)
