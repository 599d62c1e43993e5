"""The graph as a game plays it: pruned, with its steering solved, in a .glb."""
