"""The one family of errors. Each message is a single line that gives a cause and a remedy."""


class Error(Exception):
    """Base of every error that ppdb raises on purpose."""


class InputError(Error, ValueError):
    """A file, phrase or setting cannot be used as given."""


class DatabaseError(Error):
    """A database is missing, damaged, not ours, or must not be replaced."""


class DamagedError(DatabaseError):
    """A database is not as it was written."""


class ResourceError(Error):
    """A package, model, download, disk or worker that the job needs is not available."""


def summary(error: BaseException) -> str:
    """The first line of another library's error, to quote inside one of ours."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0].rstrip(". ")
