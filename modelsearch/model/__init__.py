"""The fitted model: inference, diagnostics, prediction and saving."""
