"""Between the scene and the core's arrays, and the interface."""
