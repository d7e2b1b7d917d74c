"""Lets `python -m reconciler` stand in for the command."""

from reconciler.cli.main import main

main()
