"""Times pyamg's smoothed aggregation with CG, for an edge and a number of runs. It prints iterations and seconds."""

import statistics
import sys
import time

import numpy as np
import pyamg

edge, runs = map(int, sys.argv[1:])
a = pyamg.gallery.poisson((edge, edge, edge), format="csr")
b = np.random.default_rng(1).random(edge**3)
seconds = []
for _ in range(runs):
    residuals: list[float] = []
    started = time.perf_counter()
    x = pyamg.smoothed_aggregation_solver(a).solve(b, tol=1e-8, accel="cg", residuals=residuals)
    seconds.append(time.perf_counter() - started)
    if not np.linalg.norm(b - a @ x) <= 1e-8 * np.linalg.norm(b):
        sys.exit("pyamg did not converge")
print(len(residuals) - 1, statistics.median(seconds))
