"""The one family of errors. Each message is a single line that gives a cause and a remedy."""

import errno

from ppdb.public import public

# Access denied, a sharing violation, and a mapped file: what Windows says of a file that is open.
_WINDOWS_IN_USE = (5, 32, 1224)
_NO_PLACE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EEXIST)


@public
class Error(Exception):
    """Base of every error that ppdb raises on purpose."""


@public
class InputError(Error, ValueError):
    """A file, phrase or setting cannot be used as given."""


@public
class DatabaseError(Error):
    """A database is missing, damaged, not ours, or must not be replaced."""


class DamagedError(DatabaseError):
    """A database is not as it was written."""


@public
class ResourceError(Error):
    """A package, model, download, disk or worker that the job needs is not available."""


def summary(error: BaseException) -> str:
    """The first line of another library's error, to quote inside one of ours."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0].rstrip(". ")


def cause_of(error: Error) -> str:
    """One of our messages without its remedy."""
    return str(error).rpartition("; ")[0]


def cannot_write(path: object, error: Exception, flag: str) -> ResourceError:
    """Why a write failed, with the remedy for that cause. `flag` is the option that chooses the place."""
    if getattr(error, "winerror", None) in _WINDOWS_IN_USE:
        remedy = f"if a program has it open, close that and run again, or give another {flag}"
    elif getattr(error, "errno", None) in _NO_PLACE:
        remedy = f"give {flag} a place that you can write to"
    else:
        remedy = f"free some disk space or give another {flag}, then run again"
    return ResourceError(f"cannot write {path} ({summary(error)}); {remedy}")
