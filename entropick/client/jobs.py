"""Wait for jobs, and fetch their files."""

import sys
import time
from typing import Any

from tqdm import tqdm

from .transport import ServiceError, Transport

BAR_FORMAT = "{desc:<12}{percentage:3.0f}% |{bar:30}| {elapsed}"
ENDED = ("succeeded", "failed", "cancelled")


class JobClient(Transport):
    """The part of `Client` that pools and selections need."""

    def wait(self, job: dict[str, Any], *, cancel_on_interrupt: bool = True) -> dict[str, Any]:
        """Show a progress bar, and return the job once it has succeeded."""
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
    ) -> bytes:
        """Return a job's picks or points as a file.

        `original` gives the picks' records as they were uploaded, and `exact` leaves a CSV's cells unescaped.
        `current` gives their present labels, and `only_open` leaves out those that are labeled or skipped by now.
        """
        query = {"format": format, "original": original, "exact": exact, "current": current, "only_open": only_open}
        return self.request("GET", f"/v1/jobs/{job_id}/export", params=query).content

    def report(self, job_id: str) -> bytes:
        """Return a job's report, which is one HTML page."""
        return self.request("GET", f"/v1/jobs/{job_id}/report").content

    def release(self, job_id: str) -> None:
        """End a selection's reservation."""
        self.request("POST", f"/v1/jobs/{job_id}/release")


def _failure_of(job: dict[str, Any]) -> ServiceError:
    if error := job["error"]:
        return ServiceError(error["code"], error["detail"], params=error.get("params"))
    return ServiceError("cancelled", f"The job {job['id']} was cancelled.", params={"job_id": job["id"]})
