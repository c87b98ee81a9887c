"""The part of Label Studio's API that the connector calls, with its quirks, over real HTTP."""

import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

CONFIG = (
    '<View><Text name="text" value="$text"/>'
    '<Choices name="label" toName="text"><Choice value="pos"/><Choice value="neg"/></Choices></View>'
)
MULTIPLE_CONFIG = CONFIG.replace("<Choices", '<Choices choice="multiple"')
LEGACY, PERSONAL = "a" * 40, "head.body.signature"
PAGE_CAP = 7  # as if an admin had capped it


def choice(*labels):
    return [{"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": list(labels)}}]


def stamped(**fields):
    now = datetime.now(UTC).isoformat()
    return {"created_at": now, "updated_at": now, **fields}


class FakeStudio:
    def __init__(self, texts):
        self.project = stamped(
            id=1, label_config=CONFIG, model_version="", sampling="Sequential sampling", show_collab_predictions=True
        )
        self.tasks = {n: stamped(id=n, data={"text": text}, annotations=[]) for n, text in enumerate(texts, 1)}
        self.predictions, self.views, self.annotation_count = [], [], 0
        self.access, self.down, self.drops_picks, self.ignores_sampling = "first", False, False, False

    def annotate(self, task_id, *labels, skip=False):
        self.annotation_count += 1
        self.tasks[task_id]["annotations"].append(
            stamped(id=self.annotation_count, result=choice(*labels), was_cancelled=skip)
        )
        self.touch(task_id)

    def touch(self, task_id):
        self.tasks[task_id]["updated_at"] = stamped()["updated_at"]

    def queue(self):
        ours = [p for p in self.predictions if p["model_version"] == self.project["model_version"]]
        return sorted(ours, key=lambda prediction: prediction["score"])

    def answer(self, method, path, query, body, authorization):
        if self.down:
            return 502, {}
        if path == "/api/token/refresh/":
            return (200, {"access": self.access}) if body["refresh"] == PERSONAL else (401, {})
        if authorization not in (f"Token {LEGACY}", f"Bearer {self.access}"):
            return 401, {}
        if path == "/api/projects/1/":
            self.project |= {
                name: value for name, value in (body or {}).items() if name != "sampling" or not self.ignores_sampling
            }
            return 200, self.project
        if path == "/api/projects/1/import/predictions":
            self.predictions += body[self.drops_picks :]
            return 201, {"created": len(body) - self.drops_picks}
        if path == "/api/dm/views/":
            self.views += [body] if method == "POST" else []
            return 200, self.views
        if path == "/api/tasks/":
            since = json.loads(query["query"])["filters"]["items"][0]["value"] if "query" in query else ""
            tasks = [task for task in self.tasks.values() if task["updated_at"] > since]
            page = tasks[(int(query["page"]) - 1) * PAGE_CAP :][:PAGE_CAP]
            return (200, {"total": len(tasks), "tasks": page}) if page or query["page"] == "1" else (404, {})
        return 404, {}

    def __enter__(self):
        studio = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = (self.command, address.path, dict(parse_qsl(address.query)), json.loads(body or "null"))
                status, answer = studio.answer(*request, self.headers.get("Authorization"))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

            do_GET = do_POST = do_PATCH = respond

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
