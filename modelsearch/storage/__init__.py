"""model.json: its schema, its migrations, and reading and writing it."""
