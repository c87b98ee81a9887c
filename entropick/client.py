"""A client for a running service."""

import sys
import time
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import httpx2
from tqdm import tqdm

BAR_FORMAT = "{desc:<12}{percentage:3.0f}% |{bar:30}| {elapsed}"


class ServiceError(Exception):
    """The service refused a request, could not be reached, or a job did not succeed."""

    def __init__(self, code: str, detail: str, status: int | None = None) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.status = status


class Client:
    def __init__(self, url: str, api_key: str | None = None) -> None:
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        # A proxy from the environment must not get the texts that are meant for this machine.
        local = httpx2.URL(url).host in ("127.0.0.1", "localhost", "::1")
        timeout = httpx2.Timeout(600, connect=10)
        self._http = httpx2.Client(base_url=url, headers=headers, timeout=timeout, trust_env=not local)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._http.close()

    def request(self, method: str, path: str, **options: Any) -> httpx2.Response:
        try:
            response = self._http.request(method, path, **options)
        except httpx2.TransportError as error:
            raise ServiceError(
                "unreachable", f"The service at {self._http.base_url} does not answer: {error}"
            ) from None
        if response.is_success:
            return response
        if "problem+json" not in response.headers.get("content-type", ""):
            detail = f"{response.url} answered {response.status_code}. Is that an Entropick service?"
            raise ServiceError("unexpected_answer", detail, response.status_code)
        raise ServiceError(response.json()["code"], response.json()["detail"], response.status_code)

    def upload(self, path: Path, **table_options: Any) -> dict[str, Any]:
        with path.open("rb") as file:
            return self.request("POST", "/v1/pools", params=table_options, files={"file": (path.name, file)}).json()

    def wait(self, job: dict[str, Any], *, progress: bool = True, cancel_on_interrupt: bool = True) -> dict[str, Any]:
        """The job once it has succeeded."""
        with tqdm(total=1.0, desc="queued", bar_format=BAR_FORMAT, disable=not progress) as bar:
            try:
                while job["status"] in ("queued", "running"):
                    started = time.monotonic()
                    job = self.request(
                        "GET", f"/v1/jobs/{job['id']}", params={"wait": min(2, 0.3 + bar.format_dict["elapsed"] / 30)}
                    ).json()
                    if (bar.n, bar.desc) != (
                        job["progress"]["fraction"],
                        job["progress"]["stage"],
                    ) or sys.stderr.isatty():
                        bar.n = job["progress"]["fraction"]
                        bar.set_description_str(job["progress"]["stage"])
                    if job["finished_at"] is None:
                        time.sleep(max(0, started + 0.3 - time.monotonic()))
            except KeyboardInterrupt:
                if cancel_on_interrupt:
                    self.request("POST", f"/v1/jobs/{job['id']}/cancel")
                raise
        if job["status"] != "succeeded":
            error = job["error"] or {"code": "cancelled", "detail": f"The job {job['id']} was cancelled."}
            raise ServiceError(error["code"], error["detail"])
        return job
