"""Summaries of a text or of an OCR batch."""
