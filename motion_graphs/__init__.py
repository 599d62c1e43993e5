"""Motion Graphs for Blender. Importing this package does not import bpy."""


def register() -> None:
    from . import cli
    from .blender import registration

    registration.register()
    cli.register()


def unregister() -> None:
    from . import cli
    from .blender import registration

    cli.unregister()
    registration.unregister()
