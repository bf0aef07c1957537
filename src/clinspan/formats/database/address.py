"""Tell a database from a file by its name, and keep its password out of messages."""

import re

_URL = re.compile(r"[A-Za-z][\w+:]+://")
_SQLITE_EXTENSIONS = (".db", ".sqlite", ".sqlite3")
_PASSWORD_IN_URL = re.compile(r"(://?[^\s:/]*:).*@")
_PASSWORD_AS_OPTION = re.compile(r"(?i)(password=)(?:'[^']*'|[^\s&]*)")


def is_url(name: str) -> bool:
    return _URL.match(name) is not None


def is_database(name: str) -> bool:
    return is_url(name) or name.lower().endswith(_SQLITE_EXTENSIONS)


def without_passwords(message: str) -> str:
    return _PASSWORD_AS_OPTION.sub(r"\1***", _PASSWORD_IN_URL.sub(r"\1***@", message))
