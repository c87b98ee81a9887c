import csv
import io

from tests.commands import invoke
from tests.samples import TICKETS
from tests.servers import entropick


def test_complete_labels_every_row_says_what_that_is_worth_and_leaves_a_model(server, tmp_path):
    model = tmp_path / "tickets.entropick"
    run = entropick("complete", TICKETS, f"--url={server.url}", f"--save-model={model}")
    assert run.returncode == 0, run.stderr
    rows = list(csv.DictReader(io.StringIO(run.stdout.removeprefix("\ufeff"))))
    with TICKETS.open() as file:
        given = list(csv.DictReader(file))
    assert [row["source"] for row in rows] == ["human" if row["label"] else "model" for row in given]
    assert all(row["label"] and 0 < float(row["confidence"]) <= 1 for row in rows)
    assert "no guarantee" in run.stderr and '"check"' in run.stderr

    run = entropick("predict", model, TICKETS)
    predicted = [(row["id"], row["predicted_label"]) for row in csv.DictReader(io.StringIO(run.stdout))]
    assert predicted == [(row["id"], row["predicted_label"]) for row in rows], run.stderr


def test_predict_names_a_file_that_is_no_model():
    run = invoke("predict", TICKETS, TICKETS)
    assert run.returncode and "no Entropick model file" in run.stderr and "Traceback" not in run.stderr
