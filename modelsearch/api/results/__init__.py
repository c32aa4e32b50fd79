"""What each function returns: its result, joined to its report."""
