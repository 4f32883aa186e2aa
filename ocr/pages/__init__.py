"""Upload, review and search, in the browser."""
