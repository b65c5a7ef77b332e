import httpx
import pytest

from tests.servers.fakes import set_proxies
from tipover.runtime.routes import proxy_for


@pytest.mark.parametrize(
    ("exempt", "url", "direct"),
    [
        ("fd00::/8", "http://[fd12::5]:8080", True),
        ("fd00::/8", "http://[2001:db8::5]", False),
        ("[fd12::5]", "http://[fd12::5]:8080", True),
        ("a.invalid, 192.0.2.0/24", "http://192.0.2.7", True),
        ("192.0.2.0/24", "http://model.invalid", False),
        (".corp.invalid", "https://model.corp.invalid:444", True),
        ("corp.invalid", "https://corp.invalid", True),
        ("corp.invalid", "https://megacorp.invalid", False),
        ("model.invalid:81", "http://model.invalid:81", True),
        ("model.invalid:81", "http://model.invalid:82", False),
        ("http://model.invalid", "http://model.invalid", True),
        ("a.invalid,*", "http://model.invalid", True),
        (",", "http://model.invalid.", False),
    ],
)
def test_no_proxy_takes_addresses_ranges_and_domains(monkeypatch, exempt, url, direct):
    set_proxies(monkeypatch, ALL_PROXY="127.0.0.1:1", NO_PROXY=exempt)
    assert proxy_for(httpx.URL(url)) == (None if direct else "http://127.0.0.1:1")
