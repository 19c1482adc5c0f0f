"""From word links to counted phrase pairs."""
