"""Parses and checks the URL of a server."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

_PORTS = {"ws": 80, "wss": 443, "http": 80, "https": 443, "mqtt": 1883, "mqtts": 8883, "tcp": 10300}


class Address(NamedTuple):
    url: str
    host: str
    port: int
    is_tls: bool
    path: str

    @classmethod
    def parse(cls, url: str, example: str) -> "Address":
        """The ValueError does not repeat the URL, which may hold a password."""
        plain = urlsplit(example).scheme
        problem = f"expected a URL like {example}, with no password"
        try:
            parts = urlsplit(url)
            port = _PORTS.get(parts.scheme, 0) if parts.port is None else parts.port
            host = (parts.hostname or "").encode("idna").decode()
        except ValueError:
            raise ValueError(problem) from None
        schemes = {plain, f"{plain}s"} & _PORTS.keys()
        if parts.scheme not in schemes or not host or "@" in parts.netloc or parts.query:
            raise ValueError(problem)
        if re.search(r"[^!-~]", host + parts.path) or not (port or plain == "tcp"):
            raise ValueError(problem)
        return cls(url, host, port, parts.scheme != plain, parts.path.rstrip("/"))


def host_and_port(host: str, port: int) -> str:
    """Joins them as a URL does, with brackets around an IPv6 address."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
