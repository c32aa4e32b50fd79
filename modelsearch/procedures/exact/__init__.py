"""The exact search: branch and bound over every subset of a family's terms."""
