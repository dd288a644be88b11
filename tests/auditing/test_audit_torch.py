"""Real torch.optim.SGD against the built-in exercises. Skipped without torch."""

from importlib.util import find_spec

import pytest

from exactref import audit

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="needs torch")

SGD = """
import torch
from loops import count

def path(w0, gradient, lr, beta, steps, dtype=torch.float64, **options):
    w = torch.tensor(w0, dtype=dtype, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=lr, momentum=beta, **(options if beta else {}))
    yield w
    for _ in range(steps):
        w.grad = gradient(w.detach())
        optimizer.step()
        yield w

def momentum_descent(curvature, w0, lr, beta, steps):
    c = torch.tensor(curvature, dtype=OPTIONS.get("dtype", torch.float64))
    return list(path(w0, lambda w: c * w, lr, beta, steps, **OPTIONS))[-1]

def race_to_settle(M, start, lr, beta, tol):
    M = torch.tensor(M, dtype=OPTIONS.get("dtype", torch.float64))
    runs = (path(start, lambda w: 2 * (M @ w), lr, b, 1000, **OPTIONS) for b in (0.0, beta))
    with torch.no_grad():
        return [count([bool(w @ M @ w < tol) for w in run]) for run in runs]
"""
VARIANTS = {
    "float64": "",
    "nesterov": "nesterov=True",
    "dampening": "dampening=0.1",
    "float32": "dtype=torch.float32",
}


@pytest.mark.parametrize("exercise", ["race_to_settle", "momentum_descent"])
def test_sgd_passes_and_its_variants_are_named(folder, exercise):
    for name, options in VARIANTS.items():
        (folder / f"{name}.py").write_text(f"{SGD}\nOPTIONS = dict({options})")
    paths = [f"{name}.py" for name in VARIANTS]
    right, *wrong = audit(paths, exercise=exercise, fresh=0, shrink=0, timeout=120).solutions
    assert right.verdict == "pass"
    assert [solution.verdict for solution in wrong] == ["wrong"] * 3
    assert [solution.mistake.split()[0] for solution in wrong] == list(VARIANTS)[1:]
