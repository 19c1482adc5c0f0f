"""From parallel text to a stored database."""
