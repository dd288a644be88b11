"""Long work tells its caller how far it has come, and prints nothing itself."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # Called with the amount done and the total.


def quiet(done: int, total: int) -> None:
    """Ignore progress."""
