"""Error bounds for a tape with blocks. Forms follow each item's error on its own.

Where items mix, as in a product of matrices, only radii pass. `mixing_bounds.py` does better.
"""

import math
from itertools import groupby
from typing import cast

import numpy as np

from exactref.arithmetic import operations as ops
from exactref.arithmetic.block_rules import BlockRules, Floats, Items
from exactref.arithmetic.blocks import BlockEntry, size_of
from exactref.arithmetic.bounds import LEAST, LOST_WEIGHT, Bounds, NoBound, loosest_radius
from exactref.arithmetic.kinds import DOUBLE
from exactref.arithmetic.real import Real
from exactref.arithmetic.rules import Unbounded
from exactref.arithmetic.run import Run
from exactref.numbers.rounding import SLACK

_SOONEST_CUT, _LATEST_CUT = 16, 400  # In blocks since the last one.


class BlockBounds(Bounds):
    """In the lists by index, a block has arrays for its slopes and `own`, and 0 for its value.

    Its `radii` entry bounds the size of every item, and so every radius. No Real's rule reads
    these, since the items of a block stand on the tape with no operands.
    """

    def __init__(self, run: Run, results: list[Real], budget: int) -> None:
        super().__init__(run, results, budget)
        self._grid, self._may_be_partial = self.rules.grid(DOUBLE), self.grouping.partial_blocks
        self._blocks = BlockRules(self.rules, self._grid, self._may_be_partial)
        self._blur += sum(map(size_of, self.tape)) * 2.0**-50
        self._block_forms: dict[int, Floats] = {}  # The last axis runs over the sources.
        self._columns: dict[int, int] = {}  # For an input's error, or for what a form has lumped.
        self._last_block_cut, self._next_block_cut = 0, 0
        self._spacing = self._blocks_to_go = _SOONEST_CUT
        self._looseness = 2.0  # The most by which the last cut has narrowed a radius.

    @np.errstate(all="ignore")
    def compute(self) -> None:
        for source, entries in groupby(self.tape, _source):
            if source is None:
                self._compute(entries)
            elif isinstance(source, ops.Item):
                self._unpack(source.block)
            else:
                self._bound(cast(BlockEntry, self.tape[source]))

    def _bound(self, x: BlockEntry) -> None:
        for operand in x.operands if mixes(x) else ():
            if self.slopes[operand.index]:
                self._before_mixing(operand.index, x.index)
        try:
            value, size, slopes, own, radius = self._step(x)
        except Unbounded as error:
            raise NoBound(str(error), x) from None
        self._blocks.items[x.index] = items = Items(value, radius, size + radius)
        if not (largest := items.reach.max()) < self._grid.huge:
            raise NoBound("the bound grows too wide", x)
        self._append([0.0], [largest], [0j], [slopes], [own])
        self._cut_if_due(x.index)

    def _cut_if_due(self, index: int) -> None:
        """Space the cuts so that no radius grows until it feeds on itself, at second order."""
        self._blocks_to_go -= 1
        if not self._blocks_to_go:
            self._next_block_cut = self._next_cut(index, (index - self._last_block_cut) // 2)
        if self._blocks_to_go > 0 or index < self._next_block_cut:
            return
        self._looseness = 2.0
        self._cut(index)
        stretch = math.log(loosest_radius(self._grid)) / math.log(self._looseness)
        spacing = int((self._spacing - self._blocks_to_go) * min(0.8 * stretch, 2))
        self._spacing = self._blocks_to_go = min(max(spacing, _SOONEST_CUT), _LATEST_CUT)
        self._last_block_cut = index

    def _step(self, x: BlockEntry) -> tuple[Floats, ...]:
        if x.operation is ops.PACK:
            value, radius = self._blocks.pack(x)
            return value, abs(value), (), 0.0, radius
        operands, size = [*map(self._blocks.of, x.operands)], abs(x.value)
        slopes, carried, own = self._blocks.step(x, size, operands)
        # LEAST is for the underflow of the few products that made `own` and `carried`.
        own = own * SLACK + self._blur * carried + (x.doubt + 4 * LEAST)
        if not size.all():
            own = np.where(self._blocks.exact_zeros(x, operands), 0.0, own)
        indices = (operand.index for operand in x.operands)
        return x.value, size, [*zip(indices, slopes, strict=False)], own, carried + own

    def _unpack(self, block: Real) -> None:
        self._before_mixing(block.index, len(self.radii) + block.value.size - 1)
        value, radius, _ = self._blocks.items[block.index]
        first, radii = len(self.radii), radius.ravel().tolist()
        self._append(value.ravel().tolist(), radii, radii, [()] * len(radii), radii)
        is_last = len(self.radii) == len(self.tape)  # As a result often is.
        if not is_last and (addends := self._blocks.addends.get(block.index)):
            masses = np.maximum(addends.mass, abs(value) + radius).ravel()
            count, is_partial = int(np.max(addends.nonzero)), block.index in self._may_be_partial
            self.rules.take_sums(first, masses, count, is_partial, self._grid)

    def _append(self, *columns: Floats) -> None:
        lists = self.values, self.radii, self._probes, self.slopes, self.own
        for each, more in zip(lists, columns, strict=True):
            each += more

    def _narrow(self, index: int, radius: Floats) -> None:
        """Take a better bound, unless it has overflowed to NaN."""
        value, before, _ = self._blocks.of(self.tape[index])
        radius = np.fmin(radius.reshape(np.shape(value)), before)
        self._looseness = max(self._looseness, np.max(before / (radius + LEAST)))
        if index in self._blocks.items:
            self._blocks.items[index] = Items(value, radius, abs(value) + radius)
        else:
            self.radii[index] = float(radius)

    def _before_mixing(self, index: int, step: int) -> None:
        if index in self._blocks.items:
            self._tighten_block(index, keeps_form=self._last_use[index] > step)
        else:
            self._tighten(index)

    def _cut(self, index: int) -> None:
        """Tighten the blocks that are still to be used, so that later passes end at them."""
        first = self._last_block_cut
        for live in (first + np.flatnonzero(self._last_use[first : index + 1] > index)).tolist():
            if live in self._blocks.items:
                self._tighten_block(live, keeps_form=True)
        forms = self._block_forms.items()
        self._block_forms = {i: form for i, form in forms if self._last_use[i] > index}

    def _tighten(self, index: int) -> None:
        if index not in self._blocks.items:
            super()._tighten(index)

    def _tighten_block(self, index: int, keeps_form: bool) -> None:
        """Most errors since the earlier forms become one new source, which keeps forms short.

        A column stands for one source an item. That is sound because, through steps item by item,
        each item depends on only one item of any earlier block: the one that broadcasting gives it.
        """
        if index in self._tight or not self.slopes[index]:
            return
        self._tight.add(index)
        shape, ends = self._blocks.items[index].value.shape, {*self._block_forms, *self._forms}
        parts, apart, lumped, underflow = [], {}, np.zeros(shape), 0.0
        for entry, weight in self._backwards({index: np.ones(shape)}, ends):
            self._budget -= 10 + lumped.size // 100
            underflow += LOST_WEIGHT * (1 + self.radii[entry])
            if entry in self._block_forms:
                parts.append(part := weight[..., None] * self._block_forms[entry])
                lumped += self._blur * abs(part).sum(-1)
                self._budget -= part.size // 30
            elif self.slopes[entry] and entry not in ends:
                lumped += abs(weight) * self.own[entry]
            elif self._last_use[entry] > index:  # An input, such as a rate, errs alike each time.
                apart[entry] = weight * self._blocks.of(self.tape[entry]).radius
                lumped += self._blur * abs(apart[entry])
            else:
                lumped += abs(weight) * self._blocks.of(self.tape[entry]).radius
        columns = [self._columns.setdefault(entry, len(self._columns)) for entry in apart]
        form = np.zeros((*shape, len(self._columns) + 1))
        self._budget -= form.size // 30
        form[..., [*columns, -1]] = np.stack([*apart.values(), (lumped + underflow) * SLACK], -1)
        for part in parts:
            form[..., : part.shape[-1]] += part
        self._narrow(index, abs(form).sum(-1) * SLACK)
        if keeps_form:
            self._block_forms[index], self._columns[index] = form, len(self._columns)


def mixes(x: Real) -> bool:
    return x.operation is ops.PACK or (x.operation is ops.DOT and type(x) is BlockEntry)


def _source(x: Real) -> int | ops.Item | None:
    """Part the tape into blocks, the items of each, and stretches of other Reals."""
    if type(x) is BlockEntry:
        return x.index
    return x.operation if type(x.operation) is ops.Item else None
