"""A request's body, in the variants that servers accept."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from .budget import Tokens
from .prompt import Message, Prompt

TOKENS_BEFORE_MESSAGES, TOKENS_AROUND_MESSAGE = 64, 16  # for what a chat template adds
REASONING_TOKENS = (0, 2048, 8192)
FORMAT_WORDS = ("response_format", "response format", "schema", "json_object", "grammar", "enum")


@dataclass(frozen=True)
class Request:
    body: bytes
    worst: Tokens


@dataclass(frozen=True)
class Dialect:
    """The default asks for the most. The cap on the answer is never dropped, because the limits rest on it."""

    response_format: Literal["json_schema", "json_object"] | None = "json_schema"
    sets_temperature: bool = True
    cap_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"  # Ollama silently ignores the second.
    reasoning_tokens: int = 0

    def request(self, model: str, prompt: Prompt, messages: Sequence[Message]) -> Request:
        cap = prompt.longest_answer_tokens + self.reasoning_tokens
        fields: dict[str, Any] = {
            "model": model,
            "messages": [{"role": message.role, "content": message.content} for message in messages],
            self.cap_name: cap,
        }
        if self.sets_temperature:
            fields["temperature"] = 0
        if self.response_format:
            fields["response_format"] = {"type": self.response_format}
        if self.response_format == "json_schema":
            fields["response_format"]["json_schema"] = {"name": "answer", "strict": True, "schema": prompt.schema}
        # A token is at least a byte. Some providers bill the schema as input too.
        message_tokens = sum(len(message.content.encode()) + TOKENS_AROUND_MESSAGE for message in messages)
        schema_tokens = len(_encoded(prompt.schema)) if self.response_format == "json_schema" else 0
        return Request(_encoded(fields), Tokens(TOKENS_BEFORE_MESSAGES + message_tokens + schema_tokens, cap))

    def without_refused(self, complaint: str) -> Self | None:
        """Give up the parameters that a server's complaint names. The result is None if it names none."""
        changed = self
        if "temperature" in complaint:
            changed = replace(changed, sets_temperature=False)
        if "max_tokens" in complaint and not self.reasoning_tokens:  # Of a raised cap, it is the size that is refused.
            changed = replace(changed, cap_name="max_completion_tokens")
        if any(word in complaint for word in FORMAT_WORDS):
            changed = replace(changed, response_format="json_object" if self.response_format == "json_schema" else None)
        return None if changed == self else changed

    def plainer(self) -> Self | None:
        """Return what to try next with a server that does not say what it refuses."""
        if self.response_format or self.sets_temperature:
            return replace(self, response_format=None, sets_temperature=False)
        return replace(self, cap_name="max_completion_tokens") if self.cap_name == "max_tokens" else None

    def with_room_to_reason(self) -> Self | None:
        """A model's reasoning counts against the cap."""
        larger = [tokens for tokens in REASONING_TOKENS if tokens > self.reasoning_tokens]
        return replace(self, reasoning_tokens=larger[0]) if larger else None


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
