"""How a server is reached: directly, or through the proxy that the environment names."""

import ipaddress
import urllib.request

import httpx

from tipover.core.errors import OptionError

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


def is_local(host: str) -> bool:
    address = _address(host)
    return host == "localhost" if address is None else address.is_loopback or address.is_unspecified


def connectable(host: str) -> str:
    """A server that listens on 0.0.0.0 is often named by it, but Windows can't connect to that address."""
    address = _address(host)
    if address is None or not address.is_unspecified:
        return host
    return "127.0.0.1" if address.version == 4 else "::1"


def transport_to(url: httpx.URL) -> httpx.HTTPTransport:
    """Left to itself, httpx sets up every proxy in the environment, and fails on those that it would not use."""
    try:
        return httpx.HTTPTransport(proxy=proxy_for(url))
    except (ValueError, httpx.InvalidURL):
        # Not quoted, as it may hold a password.
        raise OptionError(
            f"The proxy in {url.scheme.upper()}_PROXY or ALL_PROXY can't be used. "
            f"Write it as http://HOST:PORT or socks5://HOST:PORT, or add {url.host} to NO_PROXY."
        ) from None


def proxy_for(url: httpx.URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    # A proxy would carry texts meant for this machine off it.
    if not proxy or is_local(url.host) or any(_exempts(entry, url) for entry in proxies.get("no", "").split(",")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _exempts(entry: str, url: httpx.URL) -> bool:
    """An entry of NO_PROXY is *, an address, a range of them, or a domain with or without a port."""
    entry = entry.strip().lower().removeprefix(f"{url.scheme}://")
    try:
        network = ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        domain = entry.lstrip("*.")
        names = (url.host, url.netloc.decode())
        return entry == "*" or any(f".{name}".endswith(f".{domain}") for name in names if domain)
    address = _address(url.host)
    return address is not None and address in network


def _address(host: str) -> Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
