"""The one exception that crfner raises for bad input."""


class CrfnerError(ValueError):
    """Bad data or a bad model. The message names the cause and the remedy, and quotes no note."""


def message(error: CrfnerError | OSError) -> str:
    """The error as users should read it, without an error number."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
