"""The connection to the operator's LLM. The key goes from the settings to this file's requests, and nowhere else."""

import ipaddress
import time

import httpx2

from ..errors import InvalidError
from ..settings import Settings
from .budget import Prices
from .failures import Cause, Failure
from .replies import Reply, read_reply

CONNECT_SECONDS = 10
MOST_REPLY_BYTES = 2**20


def require_llm(settings: Settings) -> None:
    if not settings.has_llm:
        names = ["ENTROPICK_LLM_URL", "ENTROPICK_LLM_MODEL"]
        remedy = (
            "Set ENTROPICK_LLM_URL to an OpenAI-compatible server, such as http://127.0.0.1:8080/v1, and "
            "ENTROPICK_LLM_MODEL to its model, for the API and every worker. A hosted one also needs ENTROPICK_LLM_KEY."
        )
        raise InvalidError("no_llm", f"No LLM is set up. {remedy}", settings=names)


def host_of(settings: Settings) -> str:
    """This is all that is shown of the address, whose other parts may hold credentials."""
    return httpx2.URL(settings.llm_url or "").netloc.decode()


def prices_of(settings: Settings) -> Prices | None:
    return Prices(*map(float, settings.llm_prices.split(","))) if settings.llm_prices else None


class LlmServer:
    """Several threads may ask at once."""

    def __init__(self, settings: Settings) -> None:
        require_llm(settings)
        base = httpx2.URL(settings.llm_url or "")
        self.host, self.model = host_of(settings), settings.llm_model or ""
        self._url = base.copy_with(userinfo=b"", path=f"{base.path.rstrip('/')}/chat/completions")
        self._timeout_seconds = settings.llm_timeout_seconds
        headers = {"Content-Type": "application/json"}
        if settings.llm_key:
            headers["Authorization"] = f"Bearer {settings.llm_key}"
        self._http = httpx2.Client(
            headers=headers,
            auth=(base.username, base.password) if base.userinfo and not settings.llm_key else None,
            follow_redirects=False,
            trust_env=not _is_loopback(base.host),  # A proxy cannot reach this machine's own server.
            timeout=httpx2.Timeout(self._timeout_seconds, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=settings.llm_parallel),
        )

    def close(self) -> None:
        self._http.close()

    def ask(self, body: bytes, text: str) -> Reply:
        """No error of the library gets out, because its message may quote the request."""
        deadline = time.monotonic() + self._timeout_seconds
        try:
            with self._http.stream("POST", self._url, content=body) as response:
                received = _read_body(response, deadline)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            return Reply(failure=Failure(Cause.unreachable))
        except httpx2.TimeoutException:
            return Reply(failure=Failure(Cause.timeout, may_be_billed=True))
        except (httpx2.HTTPError, httpx2.InvalidURL):
            return Reply(failure=Failure(Cause.server_error, may_be_billed=True))
        return read_reply(response.status_code, response.headers, received, text)


def _read_body(response: httpx2.Response, deadline: float) -> bytes:
    """The library's timeout is for each read, which a server that trickles never meets."""
    received = bytearray()
    for chunk in response.iter_bytes():
        received += chunk
        if len(received) > MOST_REPLY_BYTES:
            break
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("The reply took too long.")
    return bytes(received)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
