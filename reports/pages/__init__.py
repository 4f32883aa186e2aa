"""Summaries, reports and inspection sheets, in the browser."""
