"""From YAML files to a checked catalog, with the position of every problem."""
