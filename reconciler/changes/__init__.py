"""What a change does: to the definitions, and to the runs."""
