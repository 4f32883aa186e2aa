"""Reads batches of documents: text, tables, fields and a merged record."""
