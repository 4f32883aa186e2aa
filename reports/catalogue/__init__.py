"""Report templates: data files of sections, prompts, dependencies and fallbacks."""
