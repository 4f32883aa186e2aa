"""The threads that run steps, and those that keep the queue moving."""
