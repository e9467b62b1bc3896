"""Addresses in object stores. Free of heavy imports, because the command line checks its outputs first."""

import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

# A login is split off by hand, since keys hold a / that people leave unescaped. No bucket has a colon.
_URL = re.compile(
    r"(?is)\s*(?P<scheme>s3a?|gs|gcs|abfss?)://(?:(?P<login>[^/:@]*:.*?)@)?"
    r"(?P<bucket>[^/?]*)/*(?P<key>[^?]*)\??(?P<query>.*)"
)
_SECRET_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_PUBLIC_PARAMETERS = ("region", "scheme", "endpoint_override")


@dataclass(frozen=True)
class ObjectUrl:
    """Such as ``s3://bucket/key?region=eu-west-1``. Its text and repr leave out the login and the query."""

    scheme: str
    bucket: str
    key: str
    login: str = field(default="", repr=False)
    query: str = field(default="", repr=False)

    @staticmethod
    def of(source: Any) -> "ObjectUrl | None":
        if not isinstance(source, str) or not (url := _URL.fullmatch(source)):
            return None
        scheme, (bucket, key, login) = url["scheme"].lower(), url.group("bucket", "key", "login")
        if ":" in bucket:  # a login without a bucket after it
            bucket, key, login = "", "", f"{bucket}/{key}"
        return ObjectUrl("s3" if scheme == "s3a" else scheme, bucket, key.rstrip(), login or "", url["query"])

    def __str__(self) -> str:
        return f"{self.scheme}://{self.bucket}/{self.key}".removesuffix("/")

    def for_arrow(self) -> str:
        """The bucket's URL, with the login and the query."""
        login = ":".join(quote(unquote(part), safe="") for part in self.login.split(":", 1))
        return f"{self.scheme}://{login}{'@' * bool(login)}{self.bucket}{'?' * bool(self.query)}{self.query}"

    def without_secrets(self, message: str) -> str:
        """Another library's message, which may quote the URL or a key."""
        parameters = (pair.partition("=") for pair in self.query.split("&"))
        secrets = [*self.login.split(":", 1), *(os.environ.get(name, "") for name in _SECRET_VARIABLES)]
        secrets += [value for name, _, value in parameters if name not in _PUBLIC_PARAMETERS]
        spelt = {text for one in secrets for text in (one, unquote(one), quote(unquote(one), safe=""))}
        for secret in sorted(spelt - {""}, key=len, reverse=True):
            message = message.replace(secret, "***")
        return message
