"""The second search: a short, well-formed model that is built to predict."""
