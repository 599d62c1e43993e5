"""Stands, starts, stops and steps that a library lacks, made from the actor's own walk."""
