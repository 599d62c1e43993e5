"""From a walk to motion: the blend, and the passes that follow it."""
