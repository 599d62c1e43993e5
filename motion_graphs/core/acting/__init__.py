"""The passes that lay cues over a walk, and the checks that they were met."""
