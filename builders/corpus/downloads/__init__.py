"""Getting what is not yet a file here: URLs, pipes, OPUS, FreeDict and the starter data."""
