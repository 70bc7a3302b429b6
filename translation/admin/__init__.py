"""Django imports this, and each of these registers its pages."""

from translation.admin import (
    experiments,  # noqa: F401
    imports,  # noqa: F401
    jobs,  # noqa: F401
    projects,  # noqa: F401
    sentences,  # noqa: F401
    synthetic,  # noqa: F401
    versions,  # noqa: F401
)
