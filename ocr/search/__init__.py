"""Full-text search over what an owner has had read."""
