"""From a shot to a request, and from a take to keys."""
