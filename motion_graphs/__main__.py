"""`python -m motion_graphs` is `motion-graphs`."""

from .cli import main

main()
