"""Reads inspection sheets as regulators and food databases publish them. Free of Django."""
