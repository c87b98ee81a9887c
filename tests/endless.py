"""A job that keeps a worker busy until it is cancelled."""

from tests.samples import ENDLESS, reviews
from tests.servers import until

ITEMS = reviews(200) + reviews(20, labeled=False)


def start_endless(server):
    job_id = server.start(server.pool(ITEMS), size=1, model=ENDLESS)
    until(lambda: server.job(job_id)["progress"]["stage"] == "training", pause_seconds=0.1)
    return job_id
