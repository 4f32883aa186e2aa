import logging

from tasks.context import current_task


class AddTask(logging.Filter):
    """Gives each record the id of the task that its thread is working on."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.task = current_task.get() or "-"
        return True
