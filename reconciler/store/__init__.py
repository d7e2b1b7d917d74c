"""What happened and what operators did, in SQL."""
