"""From a template to a report: each section is written in parts, and each part is one step."""
