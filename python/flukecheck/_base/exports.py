"""How a class becomes public."""


def public[Class: type](kind: Class) -> Class:
    """Reports `flukecheck` as the class's module, so that tracebacks and pickles do not depend on our layout."""
    kind.__module__ = "flukecheck"
    return kind
