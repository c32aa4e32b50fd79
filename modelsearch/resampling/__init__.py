"""How rows are shuffled, split and drawn again, given how they depend on each other."""
