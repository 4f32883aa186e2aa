"""Errors that users see: a stable code, and a sentence in their own language."""

from typing import Self
from uuid import UUID

from django.utils.translation import gettext
from pydantic import BaseModel


class Failure(BaseModel, frozen=True):
    """An error as it is stored. The sentence is kept apart from its values, to translate later."""

    code: str
    template: str
    params: dict[str, str] = {}
    retryable: bool = False
    cause: Self | None = None

    @property
    def message(self) -> str:
        sentence = gettext(self.template).format(**self.params)
        return f"{sentence} {self.cause.message}" if self.cause else sentence


class Problem(Exception):
    """The root of every expected error. From a handler it fails the step; from a view, the request.

    `template` is a literal English sentence with `{named}` values. It says what happened, to
    what, and what to do next. Users' text goes in `params`, never in the template.
    """

    def __init__(
        self,
        code: str,
        template: str,
        /,
        *,
        http_status: int = 422,
        retryable: bool = False,
        retry_after: float | None = None,
        **params: object,
    ) -> None:
        values = {name: str(value) for name, value in params.items()}
        super().__init__(template.format(**values))
        self.failure = Failure(code=code, template=template, params=values, retryable=retryable)
        self.code = code
        self.http_status = http_status
        self.retry_after = retry_after

    @classmethod
    def of(cls, failure: Failure) -> Self:
        """Raise a stored error again."""
        problem = cls(failure.code, "{message}", message=failure.message)
        problem.failure = failure
        return problem


class AlreadyRequested(Exception):
    """The request repeats an earlier one under the same idempotency key: that task is the answer.

    It is an exception so that the rows that the caller wrote for a new task are rolled back.
    """

    def __init__(self, task_id: UUID) -> None:
        self.task_id = task_id
