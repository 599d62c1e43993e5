"""A character that lives on the graph, steered a frame at a time."""
