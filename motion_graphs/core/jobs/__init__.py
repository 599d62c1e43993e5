"""Work that is long enough for a process of its own."""
