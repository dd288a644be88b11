"""Real torch.optim.SGD against the built-in exercises. Skipped without torch."""

from importlib.util import find_spec
from pathlib import Path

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


@pytest.mark.slow
@pytest.mark.parametrize("exercise", ["race_to_settle", "momentum_descent"])
def test_sgd_passes_and_its_variants_are_named(folder, exercise):
    for name, options in VARIANTS.items():
        (folder / f"{name}.py").write_text(f"{SGD}\nOPTIONS = dict({options})")
    paths = [f"{name}.py" for name in VARIANTS]
    right, *wrong = audit(paths, exercise=exercise, fresh=0, shrink=0, timeout=120).solutions
    assert right.verdict == "pass"
    assert [solution.verdict for solution in wrong] == ["wrong"] * 3
    assert [solution.mistake.split()[0] for solution in wrong[:2]] == ["nesterov", "dampening"]
    assert [solution.diagnosis for solution in wrong] == [None] * 3
    # Counts have no dtype, so nothing shows that the race was run in float32.
    assert wrong[2].mistake == "float32" or (exercise, wrong[2].mistake) == ("race_to_settle", None)


OPTIMIZERS = """
import torch

def run(optimizer, curvature, w0, steps, **options):
    w, c = (torch.tensor(each, dtype=DTYPE) for each in (w0, curvature))
    optimizer = optimizer([w], fused=FUSED, **options)
    for _ in range(steps):
        w.grad = c * w
        optimizer.step()
    return w

def momentum_descent(curvature, w0, lr, beta, steps):
    return run(torch.optim.SGD, curvature, w0, steps, lr=lr, momentum=beta)

def sgd(curvature, w0, steps, **options):
    return run(torch.optim.SGD, curvature, w0, steps, **options)

def adam(curvature, w0, lr, beta1, beta2, eps, steps):
    betas = float(beta1), float(beta2)
    return run(torch.optim.Adam, curvature, w0, steps, lr=lr, betas=betas, eps=eps)
"""
EXAMPLES = Path(__file__).parents[2] / "examples"


def optimizers(folder, precision, fused):
    (path := folder / f"fused_{fused}.py").write_text(
        f"{OPTIMIZERS}\nDTYPE, FUSED = torch.{precision}, {fused}"
    )
    return path


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
@pytest.mark.parametrize("name", ["momentum_descent", "sgd", "adam"])
def test_right_optimizers_pass_in_16_bits_with_default_cases(folder, name, precision):
    exercise = name if name == "momentum_descent" else f"{EXAMPLES / name}.py:{name}"
    result = audit(optimizers(folder, precision, False), exercise=exercise, precision=precision)
    assert result.verdict == "pass"


@pytest.mark.slow
def test_adam_passes_in_bfloat16_on_ints_and_on_a_converged_run(folder):
    options = {"lr": 0.1, "beta1": 0.9, "beta2": 0.99, "eps": 1e-8}
    cases = [{"curvature": [2, 1], "w0": [-4, 4], "steps": n, **options} for n in (1, 10, 50)]
    exercise = f"{EXAMPLES}/adam.py:adam"
    result = audit(
        optimizers(folder, "bfloat16", False), cases, exercise=exercise, precision="bfloat16"
    )
    assert result.verdict == "pass"


@pytest.mark.slow
@pytest.mark.parametrize("exercise", ["momentum_descent", f"{EXAMPLES}/sgd.py:sgd"])
def test_fused_sgd_that_skips_whole_blocks_is_found(folder, exercise):
    torch = pytest.importorskip("torch")
    w = torch.ones(100, dtype=torch.bfloat16)
    w.grad = torch.ones_like(w)
    torch.optim.SGD([w], lr=0.5, momentum=0.5, fused=True).step()
    path = optimizers(folder, "bfloat16", True)
    result = audit(path, exercise=exercise, precision="bfloat16", verdicts_only=True)
    assert result.verdict == ("wrong" if (w == 1).any() else "pass")
