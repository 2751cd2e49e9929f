"""The section that times each feature through each interface, on an input and a tenth of it."""

from __future__ import annotations

from collections.abc import Iterator

import designs
from growth import compared, grow, pair
from table import Row
from workshop import Workshop

WORDS = 256
COPY_KERNEL = f"""#include <string.h>
void kernel(const int *in, int *out) {{ memcpy(out, in, {WORDS} * sizeof *in); }}
"""
PYTHON_CHECK = "import aiesim, sys; assert aiesim.check(sys.argv[1]).ok"
PYTHON_RUN = f"""import aiesim, numpy, sys
given = numpy.arange(int(sys.argv[2]) * {WORDS}, dtype=numpy.int32)
got = numpy.zeros_like(given)
report = aiesim.run(sys.argv[1], given, got, kernels={{"kernel": lambda x, y: numpy.copyto(y, x)}})
assert report.ok and (got == given).all(), report
"""


def features(shop: Workshop) -> Iterator[Row]:
    """Growth: features, on 20,000 objects through 8 stages"""
    objects = 20_000
    inputs = pair(shop, lambda count: designs.pipeline(8, count, WORDS), objects)
    for option in ("--dataflow", "--state", "--strict", "--profile"):
        yield grow(shop, f"`{option}`", inputs, option)
    lists = (shop.aiesim(inputs[1], f"--sequence={','.join(['sequence'] * count)}") for count in (100, 10))
    yield compared(shop, "a list of 100 dispatches", *lists)
    kernels = f"--kernels={shop.library('copy', COPY_KERNEL)}"
    yield grow(shop, "stand-ins in C", inputs, kernels, "--set=arg0.init=iota", "--set=arg1.expect=iota")
    yield compared(shop, "`aiesim.check`", *(shop.python(PYTHON_CHECK, path) for path in inputs))
    runs = (shop.python(PYTHON_RUN, path, str(count)) for path, count in zip(inputs, (objects, objects // 10)))
    yield compared(shop, "`aiesim.run`, with stand-ins in Python", *runs)
    failing = pair(shop, lambda count: designs.pipeline(8, count, WORDS, lost=1), objects)
    yield grow(shop, "a deadlock, its culprit and its mend", failing, status=1)
