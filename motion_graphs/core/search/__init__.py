"""From a request to a walk through the graph."""
