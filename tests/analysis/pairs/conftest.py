"""Made-up worlds with two traits."""

from tests.worlds import study_of, world

__all__ = ["study_of", "world"]
