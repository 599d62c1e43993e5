"""The graph in the node editor, its edits, and the take's trail in the viewport."""
