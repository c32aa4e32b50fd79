"""One module for each command: its result as users get it, which defines its report."""
