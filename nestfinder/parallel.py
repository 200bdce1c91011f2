"""Steps that do not wait for each other. NumPy, Arrow and PROJ leave Python free meanwhile."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def together(first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
    """Run two calls at the same time, the first on this thread, and return their results."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(second)
        return first(), running.result()
