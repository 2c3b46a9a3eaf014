"""The OLLAMA_HOST syntax of the Ollama server and CLI. The Python client rejects some values that they accept."""

import ipaddress

_DEFAULT_PORT = 11434
_SCHEME_PORTS = {"http": 80, "https": 443}
_MAX_PORT = 65535
_LOOPBACK_HOSTS = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}  # Windows cannot connect to an unspecified address.


def parse_ollama_host(value: str) -> str:
    """Return the URL that `value` names. A missing host is this machine, and an invalid port is the default port."""
    scheme, separator, location = value.strip().strip("\"'").strip().rpartition("://")
    default_port = _SCHEME_PORTS.get(scheme, _DEFAULT_PORT)
    authority, _, path = location.partition("/")
    host, colon, port = authority.rpartition(":")
    if not colon or _parse_address(authority):  # The last colon of a bare IPv6 address does not start a port.
        host, port = authority, ""
    if address := _parse_address(host or "127.0.0.1"):
        host = f"[{address}]" if address.version == 6 else str(address)
        host = _LOOPBACK_HOSTS.get(host, host)
    is_port_valid = port.isascii() and port.isdecimal() and int(port) <= _MAX_PORT
    return f"{scheme if separator else 'http'}://{host}:{port if is_port_valid else default_port}/{path}".rstrip("/")


def _parse_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None
