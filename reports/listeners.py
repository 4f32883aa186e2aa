"""What the reports app does for the bus.

submit ─▶ ReadBatch, if there is one ─▶ a PartJob for each part of each section ─▶ Assemble
"""

from itertools import islice

from django.core import checks

from reports.catalogue.loading import check_templates
from reports.drafting import assembly, planning, writing
from reports.drafting.parts import PartJob
from reports.food_safety.notes import catalogue as notes
from reports.models import Report
from reports.submission import KIND
from reports.topics import TOPICS
from reports.writers import configured
from tasks import bus
from tasks.events import HousekeepingDue, Pool, TaskDeleted, WorkersStarted

IDS_PER_QUERY = 500

checks.register(check_templates)

bus.handles(planning.ReadBatch)(planning.read_batch)
for job in {PartJob}.union(*(topic.facts.values() for topic in TOPICS.values())):
    bus.handles(job)(writing.write_part)
bus.handles(writing.Condense)(writing.condense)
bus.handles(writing.Conclude)(writing.conclude)
bus.handles(assembly.Assemble)(assembly.assemble)


@bus.listens(WorkersStarted)
def read_notes(event: WorkersStarted) -> None:
    """Or every item of the first report would read them at once, while the model waits."""
    if Pool.AI in event.pools and configured():
        notes.find("")


@bus.listens(TaskDeleted)
def erase(event: TaskDeleted) -> None:
    if event.kind == KIND:
        Report.objects.filter(pk=event.task_id).delete()


@bus.listens(HousekeepingDue)
def erase_orphans(event: HousekeepingDue) -> None:
    """Finish what `erase` lost in a crash."""
    ids = iter(Report.objects.values_list("pk", flat=True))
    while some := set(islice(ids, IDS_PER_QUERY)):
        if orphans := some - bus.existing(some):
            Report.objects.filter(pk__in=orphans).delete()
