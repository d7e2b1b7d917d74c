"""Running jobs and sensors on another host, for a scheduler on PostgreSQL."""
