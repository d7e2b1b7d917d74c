"""One script for each format of the store, named after its revision."""
