"""Checks the `solve` example against scipy, on systems that scipy writes and on any Matrix Market files that are named.

cargo build --release --example solve
python3 tools/check_solve.py target/release/examples/solve [A.mtx ...]
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse.linalg
from scipy import sparse

TOLERANCE = 1e-8
# scipy's residual has rounding errors of its own.
ROUNDING = 1.01

random = np.random.default_rng(1)


def stencil(edge: int, axes: int, before: complex = -1.0, after: complex = -1.0) -> Any:
    line = sparse.diags_array([before, 2.0, after], offsets=[-1, 0, 1], shape=(edge, edge))
    matrix = line
    for _ in range(axes - 1):
        matrix = sparse.kronsum(matrix, line)
    return matrix.tocoo()


def samples() -> Iterator[tuple[str, Any, dict[str, str]]]:
    """The name, the matrix and `mmwrite`'s options of each."""
    symmetric, skew, hermitian = ({"symmetry": name} for name in ["symmetric", "skew-symmetric", "hermitian"])
    dense = random.normal(size=(30, 30))
    scales = sparse.diags_array(10 ** random.uniform(-1, 1, 900))
    constraints = sparse.eye_array(20, 100) + sparse.eye_array(20, 100, k=50)
    yield "poisson", stencil(16, 3), symmetric
    yield "negative", -stencil(30, 2), {"symmetry": "general"}
    yield "integer", stencil(20, 2).astype(np.int64), symmetric
    yield "scaled", scales @ stencil(30, 2) @ scales, {}
    yield "indefinite", stencil(12, 2) - 0.7 * sparse.eye_array(144), symmetric
    yield "saddle", sparse.block_array([[stencil(10, 2), constraints.T], [constraints, None]]), symmetric
    yield "convection", stencil(40, 2, -1.6, -0.4), {}
    yield "shuffled", stencil(60, 2).tocsr()[random.permutation(3600)], {}
    yield "skew", sparse.coo_array(dense - dense.T), skew
    yield "hermitian", stencil(20, 2, -0.8 + 0.6j, -0.8 - 0.6j), hermitian
    yield "helmholtz", stencil(20, 2) - (0.3 - 0.2j) * sparse.eye_array(400), symmetric
    yield (
        "pattern",
        sparse.eye_array(31) + sparse.eye_array(31, k=1) + sparse.eye_array(31, k=-30),
        {"field": "pattern"},
    )
    yield "dense", dense, {}
    yield "dense symmetric", dense @ dense.T, symmetric
    yield "dense skew", dense - dense.T, skew
    yield "singular", stencil(10, 2) - sparse.diags_array(stencil(10, 2) @ np.ones(100)), symmetric


def condition(a: Any) -> tuple[Any, float]:
    """scipy's factors, and an estimate of the condition number."""
    try:
        factors = scipy.sparse.linalg.splu(a)
    except RuntimeError:
        return None, np.inf
    inverse = scipy.sparse.linalg.LinearOperator(a.shape, factors.solve, lambda v: factors.solve(v, "H"), dtype=a.dtype)
    return factors, scipy.sparse.linalg.onenormest(a) * scipy.sparse.linalg.onenormest(inverse)


def check(program: Path, name: str, path: Path, folder: Path) -> bool:
    """A system must be solved as scipy solves it, unless it is singular. Then it must be refused."""
    a = sparse.csc_array(scipy.io.mmread(path)) * 1.0
    b = random.uniform(0.5, 1.5, a.shape[0]).astype(a.dtype)
    b_path, x_path = folder / "b.npy", folder / "x.npy"
    np.save(b_path, b)
    x_path.unlink(missing_ok=True)
    run = subprocess.run([program, path, "--rhs", b_path, "--out", x_path], capture_output=True, text=True, check=False)
    factors, number = condition(a)
    if run.returncode != 0:
        passed = run.returncode == 1 and number > 1e14 and not x_path.exists()
        detail = f"refused, at a condition number of {number:.0e}: {run.stderr.strip()}"
    elif factors is None:
        passed, detail = False, "solved, though it is singular"
    else:
        x, expected = np.load(x_path), factors.solve(b)
        residual = np.linalg.norm(b - a @ x) / np.linalg.norm(b)
        error = np.linalg.norm(x - expected) / np.linalg.norm(expected)
        passed = bool(residual <= TOLERANCE * ROUNDING and error <= TOLERANCE * number)
        printed = dict(line.split(":", 1) for line in run.stdout.splitlines()[1:])
        method, iterations = printed["method"].strip(), printed["iterations"].strip()
        detail = f"residual {residual:.1e}, error {error:.1e}, by {method} in {iterations}"
    print(f"{'ok' if passed else 'FAILED':6} {name:16} {detail}")
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="the built example")
    parser.add_argument("files", type=Path, nargs="*", help="more Matrix Market files")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, matrix, options in samples():
            with gzip.open(folder / "a.mtx.gz", "wb") as file:
                scipy.io.mmwrite(file, matrix, **options)
            results.append(check(arguments.program, name, folder / "a.mtx.gz", folder))
        results += [check(arguments.program, path.name, path, folder) for path in arguments.files]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
