"""A batch scheduler run from git."""
