"""From a stored database to answers."""
