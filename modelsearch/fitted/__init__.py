"""The fitted model that users get, and its predictions."""
