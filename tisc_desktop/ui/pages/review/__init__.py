"""Pages that learn from the review's answers."""
