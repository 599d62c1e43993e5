"""Many takes at once, which give way to each other."""
