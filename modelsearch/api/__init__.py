"""The public functions: the only code that joins data, engine, model, validation and report."""
