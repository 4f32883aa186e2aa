"""The task list and each task's timeline, in the browser."""
