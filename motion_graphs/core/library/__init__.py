"""Clips on one skeleton, and what is known of its body."""
