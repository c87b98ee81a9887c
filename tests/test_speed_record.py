import click
import pytest

from benchmarks.speed import record


def test_only_a_ratio_that_is_clearly_below_the_record_fails(tmp_path):
    file = tmp_path / "record.json"
    file.write_text('{"Upload": 3}')
    record.update({"Job": 6.004}, file)

    record.check({"Job": 5.5, "Upload": 4, "Not recorded": 0.1}, file)
    with pytest.raises(click.ClickException, match=r"Upload is 2\.00, and was 3\.00"):
        record.check({"Job": 5.5, "Upload": 2}, file)
