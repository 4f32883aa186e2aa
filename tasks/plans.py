"""How features describe work to the kernel, and what their handlers give back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

from pydantic import BaseModel


class Pool(StrEnum):
    """Each pool has its own threads, so one kind of slowness never holds up another."""

    DOWNLOADS = "downloads"  # waits on the network
    FILES = "files"  # short work on files and rows: opening, merging, importing
    OCR = "ocr"  # fills a core
    AI = "ai"  # waits on a language model
    NOTIFICATIONS = "notifications"


class Value(BaseModel, frozen=True):
    """A frozen value that is stored as JSON and read back with its type."""


class Job(Value, frozen=True):
    """The arguments of one step. Each subclass has one handler: see `bus.handles`.

    Jobs outlive a restart and an upgrade, so `kind` and the fields are a stored format.
    """

    kind: ClassVar[str]
    pool: ClassVar[Pool]
    backoff: ClassVar[tuple[float, ...] | None] = None  # seconds between tries; None is the setting

    def deadline(self) -> float:
        """Seconds that one attempt may run. After that it fails, and a late result is discarded."""
        return 300

    def exclusive_key(self) -> str:
        """An owner's steps with one key never run at once, so the second can reuse the first."""
        return ""


class Policy(StrEnum):
    """What a step's final failure means for the fan-out that it belongs to."""

    PARTIAL = "partial"  # go on with what succeeded; fail only if nothing did
    ALL_OR_NOTHING = "all_or_nothing"  # cancel the rest and fail


@dataclass(frozen=True, kw_only=True)
class Branch:
    """One step of a fan-out. `after` names earlier branches, so there can be no cycle."""

    key: str
    job: Job
    label: str = ""  # shown to users beside the step: a file name, a section title
    after: tuple[str, ...] = ()
    fallback: Value | None = None  # stands in for the output if the branch fails for good


@dataclass(frozen=True, kw_only=True)
class FanOut:
    """Run `branches` in parallel, and `then` once they end, with their outcomes as its inputs.

    Whatever `then` returns counts as the answer of the step that fanned out. With no branches,
    `then` simply follows, on its own pool. No thread waits in between.
    """

    branches: tuple[Branch, ...] = ()
    then: Job
    policy: Policy = Policy.ALL_OR_NOTHING

    def __post_init__(self) -> None:
        earlier: set[str] = set()
        for branch in self.branches:
            if branch.key in earlier:
                raise ValueError(f"Two branches have the key {branch.key!r}.")
            if unknown := set(branch.after) - earlier:
                raise ValueError(f"{branch.key!r} waits for {unknown}, not named before it.")
            earlier.add(branch.key)


@dataclass(frozen=True)
class Output:
    """A step's answer. The last step's `value` is the task's output, and `result` its summary."""

    value: Value
    result: Value | None = None  # small: it is sent with every view of the task
