import pytest

from tests.loops import LoopProject


@pytest.fixture
def finished(server):
    project = LoopProject(server, vague=0)
    project.run_until("done")
    return project
