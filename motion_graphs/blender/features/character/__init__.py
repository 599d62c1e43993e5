"""The rig that performs a take: the library's own armature, or any other character."""
