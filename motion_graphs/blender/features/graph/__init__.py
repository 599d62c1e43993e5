"""The graph in the node editor, its edits, and the take's trail in the viewport."""


def register() -> None:
    from . import graph_registration

    graph_registration.register()


def unregister() -> None:
    from . import graph_registration

    graph_registration.unregister()
