from datetime import datetime

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import Field

from config.accounts.models import ApiToken
from tasks.http import Page, owner_of

router = Router(tags=["Tokens"])


class TokenOut(Schema):
    id: int
    name: str
    hint: str = Field(description="How the secret begins.")
    created_at: datetime


@router.get("/tokens", response=Page[TokenOut])
def list_tokens(request: HttpRequest) -> Page[TokenOut]:
    """Your API tokens. A token cannot make another: use the browser or `scanwright token`."""
    tokens = ApiToken.objects.filter(user=owner_of(request))
    return Page(items=[TokenOut.from_orm(token) for token in tokens], next=None)


@router.delete("/tokens/{token_id}", response={204: None})
def revoke_token(request: HttpRequest, token_id: int) -> Status[None]:
    """Revoke a token. Streams that it opened end too."""
    get_object_or_404(ApiToken, user=owner_of(request), pk=token_id).delete()
    return Status(204, None)
