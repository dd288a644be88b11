"""Long lists held compressed. As objects, a million cases and their results take gigabytes."""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar, overload

T = TypeVar("T")

LONGEST_PLAIN = 2**15  # A list up to this length stays a list.
PORTION = 1024


class Packed(Sequence[T]):
    """A list that grows at its end, and unpacks one portion at a time. Items come out as copies."""

    def __init__(self) -> None:
        self._portions: list[bytes] = []
        self._tail: list[T] = []
        self._opened: tuple[int, list[T]] = (-1, [])

    def append(self, item: T) -> None:
        self._tail.append(item)
        if len(self._tail) > (PORTION if self._portions else LONGEST_PLAIN):
            items = iter(self._tail)
            while len(portion := list(islice(items, PORTION))) == PORTION:
                self._portions.append(zlib.compress(pickle.dumps(portion), level=1))
            self._tail = portion

    def finished(self) -> Sequence[T]:
        return self if self._portions else self._tail

    def __len__(self) -> int:
        return len(self._portions) * PORTION + len(self._tail)

    def __iter__(self) -> Iterator[T]:
        for number in range(len(self._portions) + 1):
            yield from self._portion(number)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        number, place = divmod(range(len(self))[index], PORTION)
        return self._portion(number)[place]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Packed) and list(self) == list(other)

    def _portion(self, number: int) -> list[T]:
        if number == len(self._portions):
            return self._tail
        if (opened := self._opened)[0] != number:
            opened = self._opened = number, pickle.loads(zlib.decompress(self._portions[number]))
        return opened[1]


def packed(items: Iterable[T]) -> Sequence[T]:
    """Collect `items` in a list, or in a `Packed` if they are many."""
    store = Packed[T]()
    for item in items:
        store.append(item)
    return store.finished()
