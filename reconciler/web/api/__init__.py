"""The HTTP API: what the pages show, what they do, and what monitoring asks."""
