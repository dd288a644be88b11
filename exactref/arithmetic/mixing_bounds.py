"""Error bounds for a loop whose steps mix the items of blocks, as gradient descent does.

At each cut, the items that are still to be used make a state. One backward pass, with a row of
weights for each of them, gives the state's form from that of the state before.
"""

from collections.abc import Iterator

import numpy as np

from exactref.arithmetic import operations as ops
from exactref.arithmetic.block_bounds import BlockBounds, mixes
from exactref.arithmetic.block_rules import Floats
from exactref.arithmetic.blocks import size_of
from exactref.arithmetic.bounds import LOST_WEIGHT, NEGLIGIBLE, OverBudget
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Run
from exactref.numbers.rounding import SLACK

_FEW_MIXINGS = 8  # On any path through the tape. Under radii, each loosens the bound a few times.
# What does not fit in the state counts by its radii.
_LARGEST_IN_STATE, _LARGEST_STATE = 400, 1000  # Items of one block, and in all.
_LARGEST_ARRAY = 5_000_000  # Of weights or of coefficients.


def mixes_often(tape: list[Real]) -> bool:
    depths: list[int] = []
    for x in tape:
        if x.operands:
            depths.append(max([depths[each.index] for each in x.operands]) + mixes(x))
        else:
            depths.append(depths[x.operation.block.index] if type(x.operation) is ops.Item else 0)
    return max(depths) > _FEW_MIXINGS


class MixingBounds(BlockBounds):
    def __init__(self, run: Run, results: list[Real], budget: int) -> None:
        super().__init__(run, results, budget)
        self._last_use[[x.index for x in results]] = len(self.tape)
        self._state: dict[int, Floats] = {}  # For each entry, a row of coefficients an item.
        self._sources, self._widest = 0, max(map(size_of, self.tape))
        self._first_items: dict[int, int] = {}  # By the index of their block.

    @np.errstate(all="ignore")
    def compute(self) -> None:
        super().compute()
        self._cut(len(self.tape) - 1)

    def _unpack(self, block: Real) -> None:
        self._first_items[block.index] = len(self.radii)
        super()._unpack(block)

    def _before_mixing(self, index: int, step: int) -> None:
        """Passes go through mixing steps here, so nothing is lost at one."""

    def _cut(self, index: int) -> None:
        first = self._last_block_cut + 1
        used = first + np.flatnonzero(self._last_use[first : index + 1] > index)
        rows, count = {}, 0
        for x in filter(self._may_be_state, (self.tape[i] for i in used[::-1].tolist())):
            if (end := count + size_of(x)) <= _LARGEST_STATE:
                rows[x.index], count = slice(count, end), end
        if count * max(self._widest, self._sources) > _LARGEST_ARRAY:
            raise OverBudget
        form = self._form_of_state(rows, count, index)
        self._state = {entry: form[part] for entry, part in rows.items()}
        for entry, coefficients in self._state.items():
            self._narrow(entry, abs(coefficients).sum(1) * SLACK)

    def _may_be_state(self, x: Real) -> bool:
        whole = x.operation.block if type(x.operation) is ops.Item else x
        is_computed = any(each.operation is not ops.CONSTANT for each in whole.operands)
        return is_computed and size_of(whole) <= _LARGEST_IN_STATE

    def _form_of_state(self, rows: dict[int, slice], count: int, cut: int) -> Floats:
        """All the errors since the last state become one new source for each item."""
        self._spend(count**2)
        identity = np.eye(count)
        weights = {entry: identity[:, part].copy() for entry, part in rows.items()}
        form, lumped, underflow = np.zeros((count, self._sources)), np.zeros(count), 0.0
        for index in range(cut, self._last_block_cut, -1):
            if (weight := weights.pop(index, None)) is not None:
                underflow += LOST_WEIGHT * (1 + self.radii[index])
                lumped += abs(weight) @ np.ravel(self._own(self.tape[index]))
                self._pass_on(self.tape[index], weight, weights)
        for index, weight in weights.items():
            underflow += LOST_WEIGHT * (1 + self.radii[index])
            if (earlier := self._state.get(index)) is None:
                lumped += abs(weight) @ np.ravel(self._blocks.of(self.tape[index]).radius)
            else:
                self._spend(form.size * (1 + len(earlier) // 20))
                form += weight @ earlier
                lumped += self._blur * (abs(weight) @ abs(earlier).sum(1))
        # A loop that converges forgets its early errors, so its form need not grow.
        sizes = abs(form)
        small = (sizes < NEGLIGIBLE * lumped[:, None] / (self._sources + 1)).all(0)
        lumped = (lumped + sizes[:, small].sum(1) + underflow) * SLACK
        self._sources += count - int(small.sum())
        return np.hstack([form[:, ~small], np.diag(lumped)])

    def _own(self, x: Real) -> Floats:
        if x.operation is ops.PACK:  # Constants are many, and so are not followed one by one.
            is_constant = [each.operation is ops.CONSTANT for each in x.operands]
            return np.where(is_constant, self._blocks.of(x).radius.ravel(), 0.0)
        return 0.0 if type(x.operation) is ops.Item else self.own[x.index]

    def _pass_on(self, x: Real, weight: Floats, weights: dict[int, Floats]) -> None:
        """Add to the weights of an entry's operands. A weight has a column for each item."""
        if type(x.operation) is ops.Item:
            block = x.operation.block
            if block.index not in weights:
                weights[block.index] = np.zeros((len(weight), block.value.size))
            weights[block.index][:, x.index - self._first_items[block.index]] += weight[:, 0]
            return
        self._spend(weight.size)
        for index, more in self._pulled_back(x, weight):
            self._spend(more.size)
            weights[index] = more.reshape(len(weight), -1) + weights.get(index, 0.0)

    def _pulled_back(self, x: Real, weight: Floats) -> Iterator[tuple[int, Floats]]:
        if x.operation is ops.PACK:
            for place, operand in enumerate(x.operands):
                if operand.operation is not ops.CONSTANT:
                    yield operand.index, weight[:, place]
        elif mixes(x):
            a, b = (self._blocks.of(operand).value for operand in x.operands)
            a, b = a.reshape(-1, len(b)), b.reshape(len(b), -1)
            weight = weight.reshape(len(weight), len(a), -1)
            yield x.operands[0].index, weight @ b.T
            yield x.operands[1].index, a.T @ weight
        else:
            shape = np.shape(self._blocks.of(x).value)
            for index, slope in self.slopes[x.index]:
                spread = np.shape(self._blocks.of(self.tape[index]).value)
                spread = (1,) * (len(shape) - len(spread)) + spread
                axes = tuple(axis for axis, n in enumerate(spread, 1) if n == 1)
                yield index, (weight.reshape(-1, *shape) * slope).sum(axes)

    def _spend(self, coefficients: int) -> None:
        self._budget -= 8 + coefficients // 100
        if self._budget < 0:
            raise OverBudget
