"""The model is made ready when this process starts to serve the AI pool."""

from reports.writers import numerals
from reports.writers.choice import check_settings, configured
from tasks import bus
from tasks.events import Pool, WorkersStarted, WorkersStopped

check_settings()  # Django imports this module as it starts, whatever the command


@bus.listens(WorkersStarted)
def open_model(event: WorkersStarted) -> None:
    if Pool.AI in event.pools and (model := configured()):
        model.channel.open()
        numerals.warm_up()


@bus.listens(WorkersStopped)
def close_model(event: WorkersStopped) -> None:
    if model := configured():
        model.channel.close()
