"""Which rows and columns are used, and how."""
