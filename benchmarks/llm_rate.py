"""How near a suggestions job comes to the rate that the LLM's server permits, and how long people wait meanwhile."""

import statistics
import tempfile
import time

import click

from tests.fake_llm import FakeLlm, error, knowing
from tests.samples import reviews
from tests.servers import Server


@click.command(help=__doc__)
@click.option("--texts", default=1000, show_default=True)
@click.option("--answer-seconds", default=0.5, show_default=True)
@click.option("--at-once", default=16, show_default=True, help="The server answers any more with a 429.")
def main(texts: int, answer_seconds: float, at_once: int) -> None:
    def slow(call):
        if llm.in_flight > at_once:
            return error(429, "Too many requests at once.")
        time.sleep(answer_seconds)
        return knowing(call)

    with (
        FakeLlm(slow) as llm,
        tempfile.TemporaryDirectory() as folder,
        Server(folder, ENTROPICK_LLM_URL=llm.url, ENTROPICK_LLM_MODEL="slow") as server,
    ):
        labeled = reviews(20)
        pool_id = server.pool(labeled + reviews(texts, labeled=False))
        started = time.perf_counter()
        job_id = server.start(pool_id, "suggestions", max_items=texts)
        label_seconds = []
        while server.job(job_id, wait=1)["finished_at"] is None:
            before = time.perf_counter()
            server.label(pool_id, {labeled[0]["id"]: labeled[0]["label"]}, annotator=f"person {len(label_seconds)}")
            label_seconds.append(time.perf_counter() - before)
        seconds = time.perf_counter() - started
        suggested = server.result(job_id)["suggested"]

    rate, permitted = suggested / seconds, at_once / answer_seconds
    click.echo(f"{suggested} suggestions from {len(llm.calls)} requests in {seconds:.1f} s")
    click.echo(f"{rate:.1f} a second, which is {rate / permitted:.0%} of the {permitted:g} permitted")
    if label_seconds:
        median, longest = 1000 * statistics.median(label_seconds), 1000 * max(label_seconds)
        click.echo(f"Saving a label meanwhile took {median:.0f} ms (the median), and at most {longest:.0f} ms")


if __name__ == "__main__":
    main()
