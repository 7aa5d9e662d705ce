"""The lab password and the server's secret, kept on the volume so that every process agrees on them."""

import hmac
import secrets
from dataclasses import dataclass, field
from typing import Self

from flowviz.web.config import Config, DataDir
from flowviz.web.storage.records import read_or_create

_LEGIBLE = "abcdefghjkmnpqrstuvwxyz23456789"


@dataclass(frozen=True)
class Credentials:
    secret: str = field(repr=False)
    password: str = field(repr=False)

    @classmethod
    def load(cls, data: DataDir, config: Config) -> Self:
        secret = read_or_create(data.server / "secret.json", lambda: {"secret": secrets.token_hex(32)})
        password = config.password or read_or_create(data.server / "password.json", _new_password)["password"]
        return cls(secret["secret"], password)

    def sign(self, purpose: str, text: str = "") -> str:
        message = f"{purpose}:{text}".encode(errors="surrogatepass")
        return hmac.new(self.secret.encode(), message, "sha256").hexdigest()

    @property
    def password_signature(self) -> str:
        return self.sign("pass", self.password)

    @property
    def owner_key(self) -> str:
        """Opens a server that has no password, where the system cannot tell its users apart."""
        return self.sign("owner")[:32]

    def is_password(self, guess: str) -> bool:
        return hmac.compare_digest(self.sign("password", guess), self.sign("password", self.password))


def _new_password() -> dict[str, str]:
    groups = ("".join(secrets.choice(_LEGIBLE) for _ in range(4)) for _ in range(4))
    return {"password": "-".join(groups)}
