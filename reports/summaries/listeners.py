"""The steps of a summary."""
