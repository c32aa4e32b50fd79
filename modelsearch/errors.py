"""The errors that modelsearch raises on purpose."""


class ModelSearchError(ValueError):
    """Bad input or usage. The message names the cause and the remedy."""


class ModelSearchWarning(UserWarning):
    """Something that the caller did not ask for and should know, such as that a report has moved."""
