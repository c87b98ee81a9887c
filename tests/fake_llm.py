"""A server on loopback that plays an LLM's provider, with each one's habits. It bills a token for four bytes."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.samples import true_class
from tests.servers import HANG_SECONDS

THINKING_TOKENS = 700


@dataclass
class Response:
    body: object  # None hangs up.
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return self.body["messages"][-1]["content"]

    @property
    def cap(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens")

    @property
    def input_tokens(self):
        return sum(len(message["content"].encode()) // 4 + 4 for message in self.body["messages"])

    def says(self, content, finish_reason="stop", **usage):
        usage = {"prompt_tokens": self.input_tokens, "completion_tokens": len(content or "") // 4} | usage
        choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
        return Response({"choices": [choice], "usage": usage})


def error(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def knowing(call, **usage):
    return call.says(json.dumps({"label": true_class(call.text), "confidence": 0.75}), **usage)


def openai(call):
    if "max_tokens" in call.body and "max_completion_tokens" in call.body:
        return error(400, "Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.")
    schema = call.body.get("response_format", {}).get("json_schema", {}).get("schema")
    if schema and len(schema["properties"]["label"].get("enum", [])) > 1000:
        return error(400, "Invalid schema for response_format 'answer': Expected at most 1000 enum values.")
    return knowing(call)


def openai_reasoning(call):
    if "max_tokens" in call.body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    for name in ("temperature", "logprobs"):
        if name in call.body:
            return error(400, f"Unsupported value: '{name}' is not supported with this model.", param=name)
    if call.cap < THINKING_TOKENS:
        return call.says("", "length", completion_tokens=call.cap)
    return knowing(call, completion_tokens=THINKING_TOKENS)


def anthropic(call):
    return call.says(f'Here is my answer:\n```json\n{{"label": "{true_class(call.text).upper()}"}}\n```')


def gemini(call):
    if "logprobs" in call.body:
        return Response([error(400, "Logprobs is not enabled.").body], 400)
    if call.cap < THINKING_TOKENS:
        return call.says('{"label": "', "length", total_tokens=call.input_tokens + call.cap)
    return knowing(call, total_tokens=call.input_tokens + THINKING_TOKENS)


def ollama(call):
    assert "max_tokens" in call.body and call.input_tokens < 4096
    return call.says(f"<think>Is it neg?</think>\n{true_class(call.text)}.")


def without_schemas(call):
    if call.body.get("response_format", {}).get("type") == "json_schema":
        return error(400, "This response_format type is unavailable now.")
    return knowing(call)


def tight_lipped(call):
    return knowing(call) if call.body.keys() <= {"model", "messages", "max_tokens"} else Response("Bad request", 400)


def without_usage(call):
    return Response({"choices": knowing(call).body["choices"]})


class FakeLlm(ThreadingHTTPServer):
    """`behaviour` turns a `Call` into a `Response`. Calls beyond `passes` wait until `open` is called."""

    request_queue_size = 128

    def __init__(self, behaviour=knowing):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.changed = threading.Condition()
        self.in_flight = 0
        self.reset(behaviour)

    def reset(self, behaviour=knowing, passes=float("inf")):
        self.behaviour, self.passes, self.calls = behaviour, passes, []
        self.most_in_flight, self.billed = 0, {"input": 0, "output": 0}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.open()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A job that is stopped hangs up."""

    @property
    def texts(self):
        return [call.text for call in self.calls]

    def open(self):
        with self.changed:
            self.passes = float("inf")
            self.changed.notify_all()

    def wait_for(self, condition):
        with self.changed:
            assert self.changed.wait_for(condition, HANG_SECONDS)

    def answer(self, call):
        with self.changed:
            self.calls.append(call)
            number = len(self.calls)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            self.changed.notify_all()
        try:
            self.wait_for(lambda: number <= self.passes)
            return self._billed(self.behaviour(call))
        finally:
            with self.changed:
                self.in_flight -= 1
                self.changed.notify_all()

    def _billed(self, response):
        if isinstance(response.body, dict) and (usage := response.body.get("usage")):
            total = usage.get("total_tokens", usage["prompt_tokens"] + usage["completion_tokens"])
            with self.changed:
                self.billed["input"] += usage["prompt_tokens"]
                self.billed["output"] += total - usage["prompt_tokens"]
        return response


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.answer(Call(self.path, dict(self.headers), body))
        if response.body is None:
            self.close_connection = True
            return
        content = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        for name, value in {"Content-Length": len(content), **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
