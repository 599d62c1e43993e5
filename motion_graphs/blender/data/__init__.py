"""Every property that a .blend stores. Their names are a file format."""
