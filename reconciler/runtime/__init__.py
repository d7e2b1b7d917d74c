"""The running scheduler: it feeds the engine, commits what changed, then acts."""
