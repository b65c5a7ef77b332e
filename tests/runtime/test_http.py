import base64
import logging
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.servers.fakes import FakeServer, FakeSocksProxy, Response, in_turn, set_proxies
from tipover.core.errors import OptionError
from tipover.runtime.http import BadStatus, JsonClient, NotJson, TimedOut, Unreachable, public_url, retry_after


def client(server, **options):
    waits = []
    return JsonClient(server if isinstance(server, str) else server.url, sleep=waits.append, **options), waits


def test_json_goes_to_a_path_below_the_address():
    with FakeServer(lambda call: [call.path, call.body]) as server:
        http, _ = client(f"{server.url}/v1/")
        assert http.post({"text": "很好 \ud800"}, "chat") == ["/v1/chat", {"text": "很好 \ud800"}]


@pytest.mark.parametrize("fault", [Response(status=429), Response(status=503), Response(b"{broken"), None])
def test_passing_faults_are_retried_with_growing_waits(fault):
    with FakeServer(in_turn(fault, fault, {"ok": True})) as server:
        http, waits = client(server)
        assert http.get() == {"ok": True}
    assert len(waits) == 2 and 0 < waits[0] < waits[1] <= 1


@pytest.mark.parametrize(
    ("fault", "error", "calls"),
    [
        (Response(status=503), BadStatus, 3),
        (Response(b"<html>"), NotJson, 3),
        (None, Unreachable, 3),
        (Response({"slow": True}, pause=5), TimedOut, 3),
        (Response(["trickles"] * 100, pause=0.01), TimedOut, 3),
        (Response({"error": "bad field"}, 400), BadStatus, 1),
        (Response({"error": {"message": "Pay up", "type": "insufficient_quota"}}, 429), BadStatus, 1),
        (Response(status=429, headers={"Retry-After": 3600}), BadStatus, 1),
    ],
)
def test_retries_are_bounded(fault, error, calls):
    with FakeServer(in_turn(fault)) as server:
        timeout = 0.3 if error is TimedOut else 30
        with pytest.raises(error, match=server.url):
            client(server, retries=2, timeout=timeout)[0].post({})
        assert len(server.calls) == calls


def test_retry_after_is_obeyed():
    with FakeServer(in_turn(Response(status=429, headers={"Retry-After": 17}), {})) as server:
        http, waits = client(server)
        http.get()
    assert waits == [17]


def test_retry_after_in_each_form():
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    assert retry_after({"retry-after": date}) == pytest.approx(60, abs=5)
    assert retry_after({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}) == 0
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert [retry_after({"retry-after": value}) for value in ("1.5", "soon", "nan", "-1")] == [1.5, None, None, None]


def test_secrets_are_sent_but_never_told(caplog):
    caplog.set_level(logging.DEBUG)
    login = base64.b64encode(b"ann:hunter22").decode()
    with FakeServer(lambda call: Response({"error": f"{call.headers['Authorization']} is wrong"}, 401)) as server:
        messages = []
        for http, _ in (client(server, key="sk-secret"), client(server.url.replace("//", "//ann:hunter22@"))):
            with pytest.raises(BadStatus, match="Check the key") as raised:
                http.get()
            messages += [str(raised.value), raised.value.detail, http.url]
        assert [call.headers["Authorization"] for call in server.calls] == ["Bearer sk-secret", f"Basic {login}"]
    assert not any(secret in " ".join([*messages, caplog.text]) for secret in ("sk-secret", "hunter22", login))
    assert public_url("https://ann:pw@example.org/v1?key=secret") == "https://example.org/v1"


def test_a_redirect_is_followed_only_on_the_same_server():
    with FakeServer(in_turn({})) as other:
        moves = (Response(status=307, headers={"Location": place}) for place in ("/new", other.url))
        with FakeServer(in_turn(*moves)) as server, pytest.raises(BadStatus, match="redirects to"):
            client(server)[0].post({"text": "private"})
        assert ([call.path for call in server.calls], other.calls) == (["/", "/new"], [])


@pytest.mark.parametrize(
    "others",
    [{}, {"ALL_PROXY": "socks5://{}"}, {"ALL_PROXY": "socks://{}"}, {"NO_PROXY": "fd00::/8,[::1]"}],
    ids=["http", "socks5", "unknown scheme", "IPv6 range"],
)
def test_a_proxy_is_not_used_for_this_machine(monkeypatch, others):
    with FakeServer(in_turn("proxy")) as proxy, FakeServer(in_turn("server")) as server:
        others = {name: value.format(proxy.url.removeprefix("http://")) for name, value in others.items()}
        set_proxies(monkeypatch, http_proxy=proxy.url, **others)
        assert client(server)[0].get() == "server"


def test_another_host_is_reached_through_the_proxy_whatever_else_is_exempt(monkeypatch):
    with FakeServer(lambda call: call.path) as proxy:
        set_proxies(monkeypatch, HTTP_PROXY=proxy.url, NO_PROXY="localhost,fd00::/8,10.0.0.0/8")
        assert client("http://model.invalid/v1")[0].get() == "http://model.invalid/v1"


def test_another_host_is_reached_through_a_socks_proxy(monkeypatch):
    with FakeSocksProxy(in_turn("through")) as proxy:
        set_proxies(monkeypatch, ALL_PROXY=proxy.url)
        assert client("http://model.invalid:81")[0].get() == "through"
    assert proxy.asked == [("model.invalid", 81)]


def test_a_proxy_that_cannot_be_used_is_told_without_its_password(monkeypatch):
    set_proxies(monkeypatch, ALL_PROXY="socks4://ann:secret@127.0.0.1:1")
    with pytest.raises(OptionError, match="socks5://HOST:PORT") as raised:
        JsonClient("http://model.invalid")
    assert "secret" not in str(raised.value)


def test_a_server_that_is_named_by_the_address_it_listens_on_is_called_on_loopback():
    with FakeServer(lambda call: call.headers["Host"]) as server:
        assert client(server.url.replace("127.0.0.1", "0.0.0.0"))[0].get() == server.url.removeprefix("http://")


def test_calls_run_side_by_side_and_answers_keep_their_order():
    together = threading.Barrier(3, timeout=20)
    with FakeServer(lambda call: [together.wait(), call.body][1]) as server:
        http = client(server, concurrency=3)[0]
        assert http.map(http.post, range(1, 7)) == [1, 2, 3, 4, 5, 6]


def test_nothing_new_starts_after_an_error():
    with FakeServer(in_turn(Response(status=400))) as server:
        with pytest.raises(BadStatus):
            (http := client(server, concurrency=2)[0]).map(http.post, range(50))
        assert len(server.calls) <= 2


@pytest.mark.parametrize("url", ["localhost:8080", "ftp://example.org", "http://", "http://ann:secret@host:port"])
def test_an_unreadable_address_is_refused_without_being_repeated(url):
    with pytest.raises(OptionError, match="http://HOST:PORT") as raised:
        JsonClient(url)
    assert "secret" not in str(raised.value)
