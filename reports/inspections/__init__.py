"""Inspection history: sheets that users import, and the facts computed from them."""
