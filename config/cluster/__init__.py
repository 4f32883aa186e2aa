"""Several machines: PostgreSQL holds the work, Redis carries wake-ups, and S3 holds the files."""
