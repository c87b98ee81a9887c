"""Call a server with a member's key."""

from tests.servers import HANG_SECONDS


class Person:
    def __init__(self, server, pool_id, name, role="annotator"):
        self.server, self.pool_id, self.name = server, pool_id, name
        self.invitation = server.call("POST", f"/v1/pools/{pool_id}/members", 201, json={"name": name, "role": role})
        self.headers = {"Authorization": f"Bearer {self.invitation['key']}"}

    def request(self, method, path, headers=None, **options):
        """A path that does not start with /v1 is in their pool."""
        url = path if path.startswith("/v1") else f"/v1/pools/{self.pool_id}{path}"
        return self.server.http.request(method, url, headers=self.headers | (headers or {}), **options)

    def call(self, method, path, expect=200, **options):
        response = self.request(method, path, **options)
        assert response.status_code == expect, response.text
        return response.json() if response.content else None

    def get(self, path, expect=200, **query):
        return self.call("GET", path, expect, params=query)

    def run(self, kind="selections", **request):
        job = self.call("POST", f"/{kind}", json=request, params={"wait": HANG_SECONDS})
        assert job["status"] == "succeeded", job["error"]
        return job

    def answer(self, item_id, label, expect=200, **entry):
        return self.call("PUT", "/labels", expect, json={"labels": [{"id": item_id, "label": label, **entry}]})

    def item(self, item_id):
        return self.get("/items", id=item_id)["items"][0]
