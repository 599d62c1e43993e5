"""Pictures of a graph and of a take, as plain geometry that any renderer can draw."""
