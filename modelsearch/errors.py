"""The errors that modelsearch raises on purpose."""


class ModelSearchError(ValueError):
    """Bad input or usage. The message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.with_flags = message  # As written, for the command line.


class ModelSearchWarning(UserWarning):
    """Something that the caller did not ask for and should know, such as that a report has moved."""
