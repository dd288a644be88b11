"""Error bounds for a tape with blocks. Forms follow each item's errors through steps item by item.

Where items mix, as in a product of matrices, only radii pass. A loop that mixes needs more than
that, and is left to a run without blocks.
"""

from itertools import groupby

import numpy as np

from exactref.arithmetic import operations as ops
from exactref.arithmetic.block_rules import BlockRules, Floats, Items
from exactref.arithmetic.blocks import DOUBLE, BlockEntry
from exactref.arithmetic.bounds import LEAST, Bounds, NoBound, OverBudget
from exactref.arithmetic.real import Real
from exactref.arithmetic.rules import Grouping, Unbounded
from exactref.arithmetic.run import Run
from exactref.numbers.rounding import SLACK

MOST_MIXINGS = 8  # On any path through the tape. Each may loosen the bound several times over.
_SOONEST_CUT, _LATEST_CUT = 40, 400  # In entries since the last one.


class BlockBounds(Bounds):
    """In the lists by index, a block has its largest radius, and arrays for slopes and `own`."""

    def __init__(self, run: Run, grouping: Grouping, budget: int) -> None:
        super().__init__(run, grouping, budget)
        self._grid, self._may_be_partial = self.rules.grid(DOUBLE), grouping.partial_blocks
        self._blocks = BlockRules(self.rules, self._grid, grouping.partial_blocks)
        # The last axis runs over the sources: what each form so far has lumped together.
        self._block_forms: dict[int, Floats] = {}
        self._sources, self._block_cut = 0, -1

    @np.errstate(all="ignore")
    def compute(self) -> None:
        if _mixings(self.tape) > MOST_MIXINGS:
            raise OverBudget
        for source, entries in groupby(self.tape, _source):
            if source is None:
                self._compute(entries)
            elif isinstance(source, ops.Item):
                self._unpack(source.block)
            else:
                self._bound(self.tape[source])

    def _bound(self, x: BlockEntry) -> None:
        if x.operation in (ops.PACK, ops.DOT):
            for operand in x.operands:
                if self.slopes[operand.index]:
                    self._tighten(operand.index)
        try:
            value, size, slopes, own, radius = self._step(x)
        except Unbounded as error:
            raise NoBound(str(error), x) from None
        self._blocks.items[x.index] = items = Items(value, radius, size + radius)
        if not items.reach.max() < self._grid.huge:
            raise NoBound("the bound grows too wide", x)
        self._append([0.0], [radius.max()], [0j], [slopes], [own])
        since = x.index - self._last_cut
        if self._block_cut <= self._last_cut and since > _SOONEST_CUT:
            # Past this size a radius feeds on itself, through the terms of second order.
            if since > _LATEST_CUT or (radius > self._grid.ulp**0.6 * size).any():
                self._block_cut = self._next_cut(x.index)
        if self._last_cut < self._block_cut <= x.index:
            self._cut(x.index)

    def _step(self, x: BlockEntry) -> tuple[Floats, ...]:
        if x.operation is ops.PACK:
            value, radius = self._blocks.pack(x)
            return value, abs(value), (), radius, radius
        operands, size = [*map(self._blocks.of, x.operands)], abs(x.value)
        slopes, own = self._blocks.step(x, size, operands)
        carried = sum(abs(slope) * a.radius for slope, a in zip(slopes, operands, strict=False))
        own = (own + size * 2.0**-60) * SLACK + self._blur * carried + (x.doubt + 4 * LEAST)
        if not size.all():
            own = np.where(self._blocks.exact_zeros(x, operands), 0.0, own)
        indices = (operand.index for operand in x.operands)
        return x.value, size, [*zip(indices, slopes, strict=False)], own, carried + own

    def _unpack(self, block: Real) -> None:
        self._tighten(block.index)
        value, radius, _ = self._blocks.items[block.index]
        first, radii = len(self.radii), radius.ravel().tolist()
        self._append(value.ravel().tolist(), radii, radii, [()] * len(radii), radii)
        if addends := self._blocks.addends.get(block.index):
            mass = np.maximum(addends.mass, abs(value) + radius).ravel().tolist()
            count, is_partial = int(np.max(addends.count)), block.index in self._may_be_partial
            self.rules.take_sums(first, mass, count, is_partial, self._grid)

    def _append(self, *columns: Floats) -> None:
        lists = self.values, self.radii, self._probes, self.slopes, self.own
        for each, more in zip(lists, columns, strict=True):
            each += more

    def _cut(self, index: int) -> None:
        self._tighten_live(index)
        forms = self._block_forms.items()
        self._block_forms = {i: form for i, form in forms if self._last_use[i] > index}

    def _tighten(self, index: int) -> None:
        if index not in self._blocks.items:
            return super()._tighten(index)
        if index in self._tight or not (self.radii[index] and self.slopes[index]):
            return None
        self._tight.add(index)
        value, radius, _ = self._blocks.items[index]
        self._block_forms[index] = form = self._block_form(index, value.shape)
        radius = np.fmin(abs(form).sum(-1) * SLACK, radius)
        self._blocks.items[index] = Items(value, radius, abs(value) + radius)
        self.radii[index] = radius.max()
        return None

    def _block_form(self, index: int, shape: tuple[int, ...]) -> Floats:
        """All the errors since the earlier forms become one new source, which keeps forms short."""
        self._sources += 1
        form, lumped, underflow = np.zeros((*shape, self._sources)), np.zeros(shape), 0.0
        ends = self._block_forms.keys() | self._forms.keys()
        for entry, weight in self._backwards({index: np.ones(shape)}, ends):
            self._budget -= 10 + lumped.size // 100
            underflow += LEAST * (1 + self.radii[entry]) * 2**22
            if entry in self._block_forms:
                part = weight[..., None] * self._block_forms[entry]
                form[..., : part.shape[-1]] += part
                lumped += self._blur * abs(part).sum(-1)
                self._budget -= part.size // 30
            else:
                lumped += abs(weight) * (self.radii[entry] if entry in ends else self.own[entry])
        form[..., -1] = (lumped + underflow) * SLACK
        return form


def _source(x: Real) -> int | ops.Item | None:
    """Part the tape into blocks, the items of each, and stretches of other Reals."""
    if type(x) is BlockEntry:
        return x.index
    return x.operation if type(x.operation) is ops.Item else None


def _mixings(tape: list[Real]) -> int:
    depths: list[int] = []
    for x in tape:
        operands = (x.operation.block,) if type(x.operation) is ops.Item else x.operands
        mixes = type(x) is BlockEntry and x.operation in (ops.PACK, ops.DOT)
        depths.append(max([depths[each.index] for each in operands], default=0) + mixes)
    return max(depths)
