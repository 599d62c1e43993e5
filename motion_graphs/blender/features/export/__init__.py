"""Out to an engine."""
