"""The graph in the node editor, its edits, and the take's trail in the viewport."""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
