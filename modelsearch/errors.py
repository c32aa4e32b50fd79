"""The errors that modelsearch raises on purpose."""

from modelsearch.messages import Option, worded


class ModelSearchError(ValueError):
    """Bad input or usage. The `message` names the cause and the remedy, and its text has options as keywords."""

    def __init__(self, message: str) -> None:
        super().__init__(worded(message, Option.as_keyword))
        self.message, self.with_flags = message, worded(message)


class ModelSearchWarning(UserWarning):
    """Something that the caller did not ask for and should know, such as that a report has moved."""
