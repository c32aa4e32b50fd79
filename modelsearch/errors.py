"""The errors that modelsearch raises on purpose."""


class ModelSearchError(ValueError):
    """Bad input or usage. The message names the cause and the remedy."""
