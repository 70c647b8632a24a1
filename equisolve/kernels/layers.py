"""The inner loops of a compiled network.

After the first layer, a *cell* of the workspace is one vector: one unit's value for each of `LANES` states.
``cells`` lists offsets into the workspace. `nn.compiled.program` says what each operation is given.
"""

import math

from equisolve.kernels.operations import NORM, ROW_TILES
from equisolve.kernels.target import TARGET
from equisolve.kernels.vectors import (
    FLOATS,
    INTS,
    LANES,
    SHORTS,
    Code,
    Value,
    floats,
    ints,
    shorts,
    vectorised,
)

_EXP2 = (0.99992807, 0.69326099, 0.24261112, 0.05517167)  # 2^x on [−½, ½], to one part in 10,000
_ROUNDER = 1.5 * 2**23  # adding it leaves a float32's nearest integer in the lowest bits


@vectorised
def add_rows(
    code: Code,
    tile: Value,
    sums: Value,
    fresh: Value,
    rows: Value,
    patterns: Value,
    length: Value,
    inputs: Value,
    count: Value,
) -> None:
    """The first layer of one state: add up the table rows that each of ``count`` inputs selects.

    An input is two numbers: where its orbit's rows start, and where its pattern does. A pattern lists
    ``length`` offsets from that start, in units of four numbers, and each offset feeds its own sums.
    In a table of bytes, a number is 256 × the weight of one channel + 128 + the weight of another.
    """
    for number in code.cases(tile, len(ROW_TILES)):
        height, width, in_bytes = ROW_TILES[number]
        with code.loop(code.ir.udiv(length, length.type(height))) as part:
            totals = [code.variable(SHORTS(None)) for _ in range(height * width)]
            with code.loop(count) as k:
                orbit, pattern = code.indices(code.at(inputs, code.times(k, 2)), 2)
                offsets = code.indices(code.at(patterns, code.times(part, height), pattern), height)
                terms = [
                    code.load(SHORTS, rows, orbit, code.times(offset, 4), i * SHORTS.count)
                    for offset in offsets
                    for i in range(width >> in_bytes)
                ]
                if in_bytes:  # the low bytes' sum is found from those of whole numbers and of the high bytes
                    terms = [term for whole in terms for term in (whole, code.ir.ashr(whole, shorts(8)))]
                for term, total in zip(terms, totals, strict=True):
                    code.ir.store(code.ir.add(code.ir.load(total), term), total)
            excess = code.spread(code.ir.trunc(code.times(count, 128), SHORTS.element), SHORTS.count)
            for low, high in zip(totals[::2], totals[1::2], strict=True) if in_bytes else ():
                rest = code.ir.add(code.ir.shl(code.ir.load(high), shorts(8)), excess)
                code.ir.store(code.ir.sub(code.ir.load(low), rest), low)
            _store_sums(code, totals, code.at(sums, code.times(part, len(totals) * SHORTS.count)), fresh)


def _store_sums(code: Code, totals: list[Value], first: Value, fresh: Value) -> None:
    with code.ir.if_then(code.ir.icmp_signed("==", fresh, fresh.type(0))):
        for i, total in enumerate(totals):
            code.ir.store(code.ir.add(code.ir.load(total), code.load(SHORTS, first, i * SHORTS.count)), total)
    for i, total in enumerate(totals):
        code.store(code.ir.load(total), first, i * SHORTS.count)


@vectorised
def unpack(code: Code, sums: Value, stride: Value, weights: Value, work: Value) -> None:
    """Turn one vector of sums from each state into 2 × `LANES` cells, each with its scale and its bias."""
    vectors = [code.load(INTS, sums, code.times(stride, state)) for state in range(LANES)]
    half = LANES // 2
    for _ in range(LANES.bit_length() - 1):  # a transposition is this many perfect shuffles
        vectors = [
            code.shuffle(a, b, [start + i // 2 + i % 2 * LANES for i in range(LANES)])
            for a, b in zip(vectors[:half], vectors[half:], strict=True)
            for start in (0, half)
        ]
    for unit in range(2 * LANES):
        pair = vectors[unit // 2]
        total = code.ir.ashr(pair if unit % 2 else code.ir.shl(pair, ints(16)), ints(16))
        scale, bias = (code.spread(code.ir.load(code.at(weights, 2 * unit + i))) for i in (0, 1))
        code.store(code.multiply_add(code.ir.sitofp(total, FLOATS), scale, bias), work, unit * LANES)


@vectorised
def multiply(
    code: Code,
    tile: Value,
    work: Value,
    cells: Value,
    weights: Value,
    depth: Value,
    columns: Value,
    in_step: Value,
    out_step: Value,
    adding: Value,
) -> None:
    """One tile's rows of a matrix product. ``cells`` has the ``depth`` inputs, and then the outputs.

    The tiles have a second set of numbers, for which the inputs come from `pair_up`.
    """
    for number in code.cases(tile, len(TARGET.product_tiles) * (1 + TARGET.pairs_products)):
        paired, shape = divmod(number, len(TARGET.product_tiles))
        height, width = TARGET.product_tiles[shape]
        multiply_add = code.pairs_multiply_add if paired else code.multiply_add
        places = [(row, column) for row in range(height) for column in range(width)]
        with code.loop(code.ir.udiv(columns, columns.type(width))) as part:
            ins, outs = (
                [
                    code.at(work, code.times(code.times(part, width), step), code.times(step, c))
                    for c in range(width)
                ]
                for step in (in_step, out_step)
            )
            totals = {place: code.variable(FLOATS(None)) for place in places}
            with code.loop(depth) as k:
                x = [code.load(FLOATS, start, code.index(cells, k)) for start in ins]
                for (row, column), total in totals.items():
                    weight = code.spread(code.ir.load(code.at(weights, code.times(k, height), row)))
                    code.ir.store(multiply_add(weight, x[column], code.ir.load(total)), total)
            scales = [code.load(FLOATS, start, code.index(cells, depth, height)) for start in ins if paired]
            targets = {(row, c): code.at(outs[c], code.index(cells, depth, row)) for row, c in places}
            for (_, column), total in totals.items() if paired else ():
                whole = code.ir.bitcast(code.ir.load(total), INTS)
                code.ir.store(code.ir.fmul(code.ir.sitofp(whole, FLOATS), scales[column]), total)
            with code.ir.if_then(code.ir.icmp_signed("!=", adding, adding.type(0))):
                for place, total in totals.items():
                    code.ir.store(code.ir.fadd(code.ir.load(total), code.load(FLOATS, targets[place])), total)
            for place, total in totals.items():
                code.store(code.ir.load(total), targets[place])


@vectorised
def pair_up(
    code: Code, work: Value, cells: Value, weights: Value, count: Value, columns: Value, step: Value
) -> None:
    """Round each column of a product's inputs to ``count`` pairs of integers, whose norm is `NORM`.

    ``cells`` has the first output, and then the inputs. The outputs are [pair, column]. A last row has what
    a unit of each column is worth, times ``weights[0]``.
    """
    with code.loop(columns) as column:
        ins, outs = code.at(work, code.times(column, step)), code.at(work, code.times(column, LANES))
        outs, stride = code.at(outs, code.index(cells)), code.times(columns, LANES)

        def inputs(pair: Value, ins: Value = ins) -> list[Value]:
            return [
                code.load(FLOATS, ins, at) for at in code.indices(code.at(cells, code.times(pair, 2), 1), 2)
            ]

        squares = [code.variable(floats(2.0**-80)) for _ in range(2)]
        with code.loop(count) as pair:
            for x, total in zip(inputs(pair), squares, strict=True):
                code.ir.store(code.multiply_add(x, x, code.ir.load(total)), total)
        norm = code.call(f"llvm.sqrt.v{LANES}f32", FLOATS, code.ir.fadd(*map(code.ir.load, squares)))
        factor = code.ir.fdiv(floats(NORM), norm)
        with code.loop(count) as pair:
            rounded = (code.multiply_add(x, factor, floats(_ROUNDER)) for x in inputs(pair))
            low, high = (code.ir.bitcast(x, INTS) for x in rounded)
            both = code.ir.or_(code.ir.and_(low, ints(2**16 - 1)), code.ir.shl(high, ints(16)))
            code.store(both, outs, code.times(pair, stride))
        code.store(code.ir.fdiv(code.spread(code.ir.load(weights)), factor), outs, code.times(count, stride))


@vectorised
def activate(
    code: Code, bits: Value, work: Value, cells: Value, columns: Value, mixed: Value, silu: Value
) -> None:
    """The activation of 2^bits units, then their Walsh–Hadamard transform. If ``mixed``, one comes first too.

    ``cells`` has the inputs, and then the outputs. Each column is one cell further on.
    """
    for number in code.cases(bits, 4):
        size = 2**number
        starts = [code.at(work, code.index(cells, i)) for i in range(2 * size)]
        with code.loop(columns) as column:
            offset = code.times(column, LANES)
            units = [code.variable(code.load(FLOATS, start, offset)) for start in starts[:size]]
            with code.ir.if_then(code.ir.icmp_signed("!=", mixed, mixed.type(0))):
                _hadamard(code, units)
            for smooth in code.cases(silu, 2):
                for unit in units:
                    x = code.ir.load(unit)
                    code.ir.store(_silu(code, x) if smooth else code.larger(x, floats(0)), unit)
            _hadamard(code, units)
            for unit, start in zip(units, starts[size:], strict=True):
                code.store(code.ir.load(unit), start, offset)


def _hadamard(code: Code, units: list[Value]) -> None:
    for bit in (1 << place for place in range(len(units).bit_length() - 1)):
        for i in (i for i in range(len(units)) if not i & bit):
            a, b = code.ir.load(units[i]), code.ir.load(units[i | bit])
            code.ir.store(code.ir.fadd(a, b), units[i])
            code.ir.store(code.ir.fsub(a, b), units[i | bit])


def _silu(code: Code, x: Value) -> Value:
    """x / (1 + 2^y), with y = −x·log₂e. The integer part of y goes straight into a float's exponent."""
    y = code.ir.fmul(x, floats(-math.log2(math.e)))
    y = code.smaller(code.larger(y, floats(-40)), floats(40))
    rounded = code.ir.fadd(y, floats(_ROUNDER))
    fraction, power = code.ir.fsub(y, code.ir.fsub(rounded, floats(_ROUNDER))), floats(_EXP2[-1])
    for coefficient in _EXP2[-2::-1]:
        power = code.multiply_add(power, fraction, floats(coefficient))
    exponent = code.ir.shl(code.ir.bitcast(rounded, INTS), ints(23))
    power = code.ir.bitcast(code.ir.add(code.ir.bitcast(power, INTS), exponent), FLOATS)
    return code.ir.fdiv(x, code.ir.fadd(power, floats(1)))
