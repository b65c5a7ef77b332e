"""JSON over HTTP, for classifiers and LLMs behind a server. No message here holds a key or a password."""

import base64
import copy
import json
import math
import random
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar, cast

import httpx
import tenacity

from tipover.core.errors import ModelError, OptionError, first_line
from tipover.core.events import log
from tipover.runtime.routes import connectable, transport_to

Item = TypeVar("Item")
Result = TypeVar("Result")

RETRIED_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
CONNECT_SECONDS = 10.0
FIRST_WAIT_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 8.0
LONGEST_RETRY_AFTER_SECONDS = 120.0
MAX_REDIRECTS = 3
#: Shorter values, such as the 1 of ?version=1, are no secrets, and hiding them would garble messages.
SHORTEST_QUERY_SECRET = 8


class HttpError(ModelError):
    """`status` is None when no answer came. `detail` is the server's own account of the error."""

    def __init__(self, message: str, status: int | None = None, detail: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.detail = detail
        self.retry_after: float | None = None


class Unreachable(HttpError):
    """The connection failed or broke."""


class TimedOut(HttpError):
    """The server took the request and did not finish its answer in time."""


class BadStatus(HttpError):
    """The server answered with an error or a redirect that is not followed."""


class NotJson(HttpError):
    """The server reported success, but its answer is not JSON."""


def parse_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) <= 65535:
            return parsed
    except (httpx.InvalidURL, ValueError):
        pass
    # Not quoted: there is no telling which part of a malformed address is its password.
    raise OptionError("The server's address can't be read. Write it as http://HOST:PORT/PATH or https://HOST/PATH.")


def public_url(url: str | httpx.URL) -> str:
    """The address without its user, password and query, fit for messages and files."""
    return str(parse_url(str(url)).copy_with(userinfo=b"", query=None, fragment=None))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks for, or None if it asks for nothing that can be read."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers[name]) * unit
        except (KeyError, ValueError):
            continue
        if math.isfinite(seconds) and seconds >= 0:
            return seconds
    try:
        moment = parsedate_to_datetime(headers["retry-after"])
    except (KeyError, ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


class JsonClient:
    """Talks to the one server at `url`, from any thread. A `path` is added to the end of the address's own.

    A request is tried `retries` more times after a broken connection, a time-out, a body that is not JSON or a
    status that may pass. `key` is sent as a bearer token.
    """

    def __init__(
        self,
        url: str,
        *,
        key: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 60.0,
        retries: int = 4,
        concurrency: int = 4,
        sleep: Callable[[float], None] | None = None,
    ) -> None:
        parsed = parse_url(url)
        key = (key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise OptionError("The server's key holds a character that can't be sent. Copy it again.")
        login = base64.b64encode(f"{parsed.username}:{parsed.password}".encode()).decode() if parsed.userinfo else ""
        authorization = {"Authorization": f"Basic {login}" if login else f"Bearer {key}"} if login or key else {}
        query = [value for value in parsed.params.values() if len(value) >= SHORTEST_QUERY_SECRET]
        secrets = {key, login, parsed.password or parsed.username, *query} - {""}

        self.url = public_url(parsed)
        self._secrets = sorted(secrets, key=len, reverse=True)
        # httpx logs every address that it asks, so the password travels in a header.
        self._base = parsed.copy_with(userinfo=b"", host=connectable(parsed.host), fragment=None)
        self._timeout, self._retries, self._concurrency = timeout, retries, concurrency
        self._sleep = sleep or time.sleep
        self._client = httpx.Client(
            headers={"Accept": "application/json", **(headers or {}), **authorization},
            timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            transport=transport_to(parsed),
        )
        self.close = weakref.finalize(self, self._client.close)

    def get(self, path: str = "", *, retries: int | None = None) -> Any:
        return self._request("GET", path, None, retries)

    def post(self, body: object, path: str = "", *, retries: int | None = None) -> Any:
        # ASCII escapes carry even a lone surrogate, which UTF-8 can't.
        return self._request("POST", path, json.dumps(body).encode(), retries)

    def at(self, path: str) -> "JsonClient":
        """The same server and connections, with `path` in place of the address's own."""
        other = copy.copy(self)
        other._base = self._base.copy_with(path=path)
        return other

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`work` on each item, `concurrency` at a time, in order.

        After an error nothing new starts; what has started finishes, and then the first error is raised.
        """
        items = list(items)
        if self._concurrency == 1 or len(items) < 2:
            return [work(item) for item in items]
        errors: list[BaseException] = []

        def guarded(item: Item) -> Any:
            try:
                return None if errors else work(item)
            except BaseException as error:
                errors.append(error)

        # Unlike an executor's, these threads don't hold up Ctrl-C until a slow server has answered.
        with ThreadPool(min(self._concurrency, len(items))) as pool:
            results = pool.map(guarded, items, chunksize=1)
        if errors:
            raise errors[0]
        return results

    def redact(self, text: str) -> str:
        """For anything a server said that goes into a message: some repeat the key that they refuse."""
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def _request(self, method: str, path: str, content: bytes | None, retries: int | None) -> Any:
        url = self._base.copy_with(path=f"{self._base.path.rstrip('/')}/{path.lstrip('/')}") if path else self._base
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            stop=tenacity.stop_after_attempt(1 + (self._retries if retries is None else retries)),
            wait=_wait,
            before_sleep=lambda state: self._before_wait(url, state),
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._attempt, method, url, content)

    def _attempt(self, method: str, url: httpx.URL, content: bytes | None) -> Any:
        response, body = self._send(method, url, content)
        try:
            return self._read(response, body)
        except HttpError as error:
            error.retry_after = retry_after(response.headers)
            raise

    def _before_wait(self, url: httpx.URL, state: tenacity.RetryCallState) -> None:
        error = _error_of(state)
        wait = error.retry_after or 0.0
        if wait > LONGEST_RETRY_AFTER_SECONDS:
            message = f"{public_url(url)} answered {error.status} and asks for a wait of {wait:.0f} s."
            raise BadStatus(f"{message} Run the command again then.", error.status, error.detail)
        if wait > LONGEST_BACKOFF_SECONDS:
            log.info("%s is busy. Waiting %.0f s, as it asks.", self.url, wait)

    def _send(self, method: str, url: httpx.URL, content: bytes | None) -> tuple[httpx.Response, bytes]:
        headers = {} if content is None else {"Content-Type": "application/json"}
        request = self._client.build_request(method, url, content=content, headers=headers)
        deadline = time.monotonic() + self._timeout
        try:
            for _ in range(MAX_REDIRECTS + 1):
                response = self._client.send(request, stream=True)
                body = _read_until(response, deadline)
                target = response.next_request
                if target is None or target.method != method or _origin(target.url) != _origin(url):
                    break
                request = target
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            message = f"{public_url(url)} did not answer within {self._timeout:g} s."
            raise TimedOut(f"{message} Check that it is not overloaded, or allow it more time.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = self.redact(str(error)).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            message = f"{public_url(url)} can't be reached ({cause}). Check the address and that the server is running."
            raise Unreachable(message, detail=cause) from None
        return response, body

    def _read(self, response: httpx.Response, body: bytes) -> Any:
        where, status = public_url(response.url), response.status_code
        if response.is_success:
            try:
                return json.loads(body)
            except (ValueError, RecursionError):
                raise NotJson(f"{where} did not answer with JSON. Check the address.", status) from None
        if response.next_request is not None:
            target = response.next_request.url.copy_with(userinfo=b"", query=None, fragment=None)
            message = f"{where} redirects to {self.redact(str(target))}. If you trust that address, name it instead."
            raise BadStatus(message, status)
        # Redacted before it is cut, as half a key would no longer match.
        detail = first_line(ValueError(self.redact(_server_message(body)) or response.reason_phrase or "error"), 300)
        detail = "".join(character for character in self.redact(detail) if character.isprintable()).rstrip(".")
        raise BadStatus(f"{where} answered {status}: {detail}.{_remedy(status)}", status, detail)


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _read_until(response: httpx.Response, deadline: float) -> bytes:
    """httpx limits each read, not their sum, so a server that trickles would never time out."""
    try:
        parts = []
        for part in response.iter_bytes():
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("deadline passed")
            parts.append(part)
        return b"".join(parts)
    finally:
        response.close()


def _server_message(body: bytes) -> str:
    text = body.decode(errors="replace").strip()
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return "" if text.startswith("<") else text
    if isinstance(found, dict):
        found = found.get("error") or found.get("detail") or found
    if isinstance(found, dict) and "message" in found:
        spent = "insufficient_quota" in (found.get("type"), found.get("code"))
        found = f"insufficient_quota: {found['message']}" if spent else found["message"]
    return str(found)


def _error_of(state: tenacity.RetryCallState) -> HttpError:
    return cast(HttpError, state.outcome and state.outcome.exception())


def _wait(state: tenacity.RetryCallState) -> float:
    if (asked := _error_of(state).retry_after) is not None:
        return asked
    backoff = tenacity.wait_exponential(multiplier=FIRST_WAIT_SECONDS, max=LONGEST_BACKOFF_SECONDS)
    return backoff(state) * random.uniform(0.75, 1)


def _may_pass(error: BaseException) -> bool:
    if not isinstance(error, BadStatus):
        return isinstance(error, HttpError)
    return error.status in RETRIED_STATUSES and "insufficient_quota" not in error.detail


def _remedy(status: int) -> str:
    if status in (401, 403):
        return " Check the key."
    if status in (404, 405):
        return " Check the address."
    return " Run the command again when the server can take it." if status in RETRIED_STATUSES else ""
