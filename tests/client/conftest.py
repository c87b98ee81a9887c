import pytest

from entropick import Client


@pytest.fixture
def client(server):
    with Client(server.url, progress=False) as client:
        yield client
