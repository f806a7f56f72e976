"""The one exception that crfner raises for bad input."""


class CrfnerError(ValueError):
    """Bad data or a bad model. The message names the cause and the remedy, and quotes no note."""
