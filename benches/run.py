"""Runs the benchmarks, and prints Markdown tables.

python benches/run.py [PART ...] [--avx2] [--only TEXT]
"""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

PARTS = ("grids", "rivals", "interfaces", "many", "steering", "options", "books", "scale", "ceilings")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--avx2", action="store_true", help="hold flukecheck, BLAS and NumPy alike to AVX2")
    parser.add_argument("--only", default="", help="among the rivals, only the jobs whose title holds this")
    arguments = parser.parse_args()

    # These are read as NumPy loads. The rivals get the best BLAS kernel that the CPU has, on every core.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.pop(name, None)
    if arguments.avx2:
        os.environ.update(
            FLUKECHECK_SIMD="avx2", OPENBLAS_CORETYPE="Haswell", NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR"
        )
    import numpy as np
    from threadpoolctl import threadpool_info

    cpu = next(line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line).split(": ")[1]
    blas = threadpool_info()[0]
    print(
        f"{cpu}, {len(os.sched_getaffinity(0))} cores, Python {platform.python_version()}, NumPy {np.__version__}, "
        f"{blas['internal_api']} ({blas['architecture']} kernel, {blas['num_threads']} threads)."
    )
    for part in arguments.parts:
        import_module(part).main(*([arguments.only] if part == "rivals" else []))
