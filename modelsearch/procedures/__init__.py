"""The ways of choosing a model. A package called `search` would hide the function of that name."""
