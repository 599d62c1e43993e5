"""Motion Graphs for Blender. Importing this package does not import bpy."""


def register() -> None:
    from .blender import registration

    registration.register()


def unregister() -> None:
    from .blender import registration

    registration.unregister()
