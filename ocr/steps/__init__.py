"""What each step of a batch does."""
