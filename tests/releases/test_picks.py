"""The same request gives the same ids and figures as it did in a release.

A release's `picks.json` holds for good. Its `improvable-picks.json` holds until a change sets out to improve one of
those results: that change deletes the entry, and says why.
"""

import json

import pytest

from tests.releases.comparing import assert_holds
from tests.releases.picks import NEED_AN_ENCODER, SCENARIOS
from tests.releases.stores import RELEASES


def recorded(file_name, scenario):
    """Each release's results of one scenario, by the file that holds them."""
    files = sorted(RELEASES.glob(f"*/{file_name}"))
    return {file.relative_to(RELEASES): json.loads(file.read_text()).get(scenario, {}) for file in files}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_gives_the_same_ids_and_figures(request, scenario):
    server = request.getfixturevalue("encoding_server" if scenario in NEED_AN_ENCODER else "server")
    fixed, improvable = SCENARIOS[scenario](server)
    for now, file_name in ((fixed, "picks.json"), (improvable, "improvable-picks.json")):
        for file, then in recorded(file_name, scenario).items():
            assert_holds(now, then, f"{file}: {scenario}")
