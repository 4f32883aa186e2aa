"""Writes summaries and reports: facts by code, prose by a model."""
