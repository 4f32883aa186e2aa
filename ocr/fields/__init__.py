"""Finds the fields of documents in their pages, and merges a batch into records."""
