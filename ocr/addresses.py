"""Lists of URLs as people and programs write them."""

import re
from urllib.parse import unquote, urlsplit

from tasks.events import Problem

MAX_LENGTH = 8000

# A comma belongs to its URL unless a space, the end or another URL follows it.
_SEPARATOR = re.compile(
    r"[\r\n]+ | [,，]+(?=\s|$) | (?<![\s,，])[\s,，]+(?=[a-z][a-z0-9+]{1,15}://)", re.I | re.X
)


def split(text: str) -> list[str]:
    parts = (part.strip(" \t\u3000\xa0,，") for part in _SEPARATOR.split(text))
    return [part for part in parts if part]


def check(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or len(url) > MAX_LENGTH or not url.isprintable():
        raise Problem("invalid_url", "This is not a URL that begins with http:// or https://.")


def file_name(url: str) -> str:
    """A name to show for it, which leaves out any password or signed query."""
    place = re.split(r"[?#]", url)[0].rstrip("/")
    authority, _, path = (place.partition("://")[2] or place).partition("/")
    return unquote(path.rpartition("/")[2]) or authority.rpartition("@")[2]
