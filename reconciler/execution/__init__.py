"""Running commands so that they outlive the scheduler."""
