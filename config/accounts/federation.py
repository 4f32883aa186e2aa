"""Checks a JSON Web Token, and gives its subject an account of its own."""

import logging
import time
from dataclasses import dataclass
from uuid import uuid4

import jwt
from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from config.accounts import issuer
from config.accounts.models import Subject
from tasks.events import Problem

logger = logging.getLogger(__name__)

FAST_CLOCK = 30  # seconds by which a new token may seem to come from the future


@dataclass(frozen=True)
class Claims:
    subject: str
    expires: float


def verify(token: str) -> Claims | None:
    if not settings.SCANWRIGHT.jwt_issuer:
        return None
    try:
        return _decode(token)
    except jwt.PyJWKClientConnectionError:
        raise Problem(
            "issuer_unavailable",
            "The token's issuer cannot be reached to check it. Try again shortly.",
            http_status=503,
            retry_after=10,
        ) from None
    except (jwt.PyJWTError, TypeError, ValueError, OverflowError) as error:
        # The last three come from a claim of the wrong kind.
        logger.info("Refused a JWT: %s", type(error).__name__)
        return None


def _decode(token: str) -> Claims:
    found = jwt.decode(
        token,
        issuer.key_for(token),
        issuer=settings.SCANWRIGHT.jwt_issuer,
        audience=settings.SCANWRIGHT.jwt_audience,
        leeway=FAST_CLOCK,
        options={"require": ["exp", "sub"], "verify_iat": False},
    )
    claims = Claims(found["sub"], float(found["exp"]))
    if claims.expires <= time.time():  # PyJWT grants the leeway at this end too
        raise jwt.ExpiredSignatureError
    if not (0 < len(claims.subject) <= 255 and claims.subject.isprintable()):
        raise jwt.exceptions.InvalidSubjectError
    return claims


def user_for(subject: str) -> User:
    name = {"issuer": settings.SCANWRIGHT.jwt_issuer, "subject": subject}
    known = Subject.objects.select_related("user").filter(**name)
    if found := known.first():
        return found.user
    try:
        with transaction.atomic():
            user = User.objects.create_user(f"jwt-{uuid4().hex}", first_name=subject[:150])
            Subject.objects.create(**name, user=user)
    except IntegrityError:  # the subject's first two requests came together
        return known.get().user
    return user
