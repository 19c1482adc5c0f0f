"""Where the pickles of release 7b28dc5 look for the result of `ppdb.align`."""

from ppdb.builders.align.files import Alignment as Alignment
