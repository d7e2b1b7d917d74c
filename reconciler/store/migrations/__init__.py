"""Alembic migrations. A released script never changes: a new format is a new script."""
