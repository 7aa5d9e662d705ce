"""Our blurs and cosine transform beside SciPy's, in CPU time on a 256 × 256 grid."""

import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import fft, ndimage

from benchmarks.report import table
from flowviz.density.smoothing.separable import GAUSSIAN_REACH, blur
from flowviz.density.smoothing.spectrum import along_axes, cosines, frequencies

SIZE = 256
COUNTS = np.random.default_rng(0).poisson(2, (SIZE, SIZE)).astype(np.float32)


def cpu_ms(job: Callable[[], object]) -> float:
    return 100 * float(np.median(timeit.repeat(job, timer=time.process_time, number=10, repeat=9)))


def import_ms(module: str) -> float:
    """In a new process that already has NumPy."""
    script = f"import numpy, time; t = time.process_time(); import {module}; print(time.process_time() - t)"
    return 1000 * float(
        np.median([float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(3)])
    )


def blur_by_cosines(width: float) -> np.ndarray:
    gains = np.exp(-0.5 * (frequencies(SIZE) * width) ** 2).astype(np.float32)
    gains[gains < 1e-8] = 0  # subnormal floats would slow SciPy down unfairly
    return fft.idctn(fft.dctn(COUNTS) * gains * gains[:, None])


def side_by_side():
    for width in (2.0, 4.0):  # wider kernels are applied on coarser grids
        jobs = [
            partial(blur, COUNTS, (width, width)),
            partial(ndimage.gaussian_filter, COUNTS, width, truncate=GAUSSIAN_REACH),
            partial(blur_by_cosines, width),
        ]
        for job in jobs[1:]:
            np.testing.assert_allclose(job(), jobs[0](), atol=1e-3)
        yield f"Blur, σ = {width:g} cells", *map(cpu_ms, jobs)
    jobs = [partial(along_axes, [cosines(SIZE)] * 2, COUNTS), partial(fft.dctn, COUNTS, norm="ortho")]
    np.testing.assert_allclose(jobs[0](), jobs[1](), atol=1e-3)
    yield "Cosine transform", cpu_ms(jobs[0]), "", cpu_ms(jobs[1])
    yield (
        "Once a process: our table, or the import",
        cpu_ms(partial(cosines.__wrapped__, SIZE)),
        *map(import_ms, ("scipy.ndimage", "scipy.fft")),
    )


if __name__ == "__main__":
    table(["CPU ms", "flowviz", "`scipy.ndimage`", "`scipy.fft`"], side_by_side())
