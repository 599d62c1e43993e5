"""From a library to a graph: measure each frame, and join those that look alike."""
