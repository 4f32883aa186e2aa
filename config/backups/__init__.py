"""Saves an installation on SQLite and local files to one ZIP file, and brings it back."""
