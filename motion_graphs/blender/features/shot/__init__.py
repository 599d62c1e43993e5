"""Directing a shot: what is asked, its route and hand-offs, and work on a take once baked."""
