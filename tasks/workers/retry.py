"""The retry listener. A failed step waits out its back-off as a row, and holds no thread."""

from tasks import clock
from tasks.events import StepDeferred
from tasks.models import Step
from tasks.ticker import Ticker
from tasks.transitions import attempts


class RetryListener(Ticker):
    def __init__(self) -> None:
        # The regular round finds steps whose event was lost, or was sent in another process.
        super().__init__("retry", requeue_due, every=0.5)

    def hear(self, event: StepDeferred) -> None:
        self.tick_in((event.due_at - clock.now()).total_seconds())


def requeue_due() -> None:
    due = Step.objects.filter(state=Step.State.RETRYING, due_at__lte=clock.now())
    for step in due.only("owner_id"):
        attempts.requeue_if_due(step)
