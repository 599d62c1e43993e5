"""From a walk to motion: blend, warp onto the marks, and plant the feet."""
