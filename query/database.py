"""Where the pickles of release 7b28dc5 look for the function that opens a database."""

from ppdb.query.lookup.database import _reopen as _reopen
