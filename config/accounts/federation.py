"""Accepts JSON Web Tokens from the one configured issuer."""

import logging
from functools import cache
from typing import Any
from uuid import uuid4

import jwt
from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from config.accounts.models import Subject
from tasks.events import Problem

logger = logging.getLogger(__name__)

_SHARED = ["HS256", "HS384", "HS512"]
_PUBLIC = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]


def verify(token: str) -> tuple[User, float] | None:
    """The token's user, and when it expires."""
    options = settings.SCANWRIGHT
    if not options.jwt_issuer:
        return None
    try:
        key, algorithms = _key_for(token)
        claims = jwt.decode(
            token,
            key,
            algorithms,
            issuer=options.jwt_issuer,
            audience=options.jwt_audience,
            # `iat` says nothing of validity, and is in the future when the issuer's clock is fast.
            options={"require": ["exp", "sub"], "verify_iat": False},
        )
    except jwt.PyJWKClientConnectionError:
        raise Problem(
            "issuer_unavailable",
            "The token's issuer cannot be reached to check it. Try again shortly.",
            http_status=503,
            retry_after=10,
        ) from None
    except (jwt.PyJWTError, TypeError) as error:  # TypeError: the algorithm is not the key's
        logger.info("Refused a JWT: %s", type(error).__name__)
        return None
    if not 0 < len(claims["sub"]) <= 255:
        return None
    return _user_for(options.jwt_issuer, claims["sub"]), float(claims["exp"])


def _key_for(token: str) -> tuple[Any, list[str]]:
    """The key decides the algorithms, or a public key could be used as a shared secret."""
    if url := settings.SCANWRIGHT.jwt_jwks_url:
        return _key_set(str(url)).get_signing_key_from_jwt(token).key, [*_PUBLIC, "EdDSA"]
    key = settings.SCANWRIGHT.jwt_key.get_secret_value()
    return key, [*_PUBLIC, "EdDSA"] if "-----BEGIN" in key else _SHARED


@cache
def _key_set(url: str) -> jwt.PyJWKClient:
    return jwt.PyJWKClient(url, timeout=5)


def _user_for(issuer: str, subject: str) -> User:
    known = Subject.objects.select_related("user").filter(issuer=issuer, subject=subject)
    if found := known.first():
        return found.user
    try:
        with transaction.atomic():
            user = User.objects.create_user(f"jwt-{uuid4().hex}", first_name=subject[:150])
            Subject.objects.create(issuer=issuer, subject=subject, user=user)
    except IntegrityError:  # the subject's first two requests came together
        return known.get().user
    return user
