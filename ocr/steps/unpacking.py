"""Makes each file of a ZIP a document of its batch."""

from dataclasses import asdict
from typing import BinaryIO

from ocr import intake, originals, resources
from ocr.formats import archive
from ocr.models import Document
from tasks.events import Branch, Problem, Run


def unpack(document: Document, run: Run) -> tuple[Branch, ...]:
    """A branch for each member, or none if the document is no archive."""
    with originals.open_stored(document.original) as file:
        if not archive.is_archive(file):
            return ()
        members = enumerate(archive.members(file, limits=resources.limits()), start=1)
        return tuple(_admit(document, number, *member, run) for number, member in members)


def _admit(
    parent: Document, number: int, name: str, content: BinaryIO | Problem, run: Run
) -> Branch:
    run.check()
    stored = (
        {} if isinstance(content, Problem) else asdict(originals.store(parent.batch_id, content))
    )
    member, _ = Document.objects.get_or_create(
        batch=parent.batch,
        position=parent.position,
        member=number,
        defaults={"name": intake.display_name(name), **stored},
    )
    return intake.branch(member, content if isinstance(content, Problem) else None)
