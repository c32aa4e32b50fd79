"""Whether a winner is real. Each check runs the whole search again."""
