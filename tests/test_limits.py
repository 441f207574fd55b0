"""Past a stated limit, the refusal comes before anything large is allocated."""

import subprocess
import sys

import pytest

SCRIPT = """
import resource
import numpy as np
import flukecheck as fc

wide = np.random.default_rng(0).normal(0, 0.01, (40, 30_001))
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**30, in_use + 2**30))
for call in (
    lambda: fc.pbo(wide, blocks=26),
    lambda: fc.pbo(wide, blocks=22, metric=np.mean),
    lambda: fc.cluster_trials(wide),
    lambda: fc.deflated_sharpe(wide),
    lambda: fc.familywise_test(wide, resamples=1_000_001),
    lambda: fc.gate(np.broadcast_to(np.float32(0.01), (50_000, 40_001))),
    lambda: fc.cluster_trials(wide[:, :30_000], threads=2),
):
    try:
        call()
    except fc.EvidenceError as error:
        print(error.code)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limit")
def test_refusals_under_a_memory_cap():
    """The last is within the limits but not the memory, and must neither abort nor give another verdict."""
    codes = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split()
    assert codes == ["limit_exceeded"] * 5 + ["too_many_cells", "out_of_memory"]
