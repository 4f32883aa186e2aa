"""Seals a task's secret, so that no backup or freed database page holds it in the clear."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def seal(secret: str) -> str:
    return secret and _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    return sealed and _cipher().decrypt(sealed).decode()


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("tasks.secrets", "", algorithm="sha256").digest()))
