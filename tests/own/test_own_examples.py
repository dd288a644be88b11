"""The examples, from a golden file to an audit, on solutions that their files do not list."""

import json
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

import exactref
from exactref.answers import agrees
from exactref.generation import known_mistakes
from exactref.reference.loading import load_exercise

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = {"sgd": "sgd.py", "adam": "adam.py", "escape_time": "escape.py"}

PLAIN = {
    "sgd": """
def sgd(curvature, w0, lr, momentum, dampening, weight_decay, nesterov, steps):
    result = []
    for c, w in zip(curvature, w0):
        buffer = 0.0
        for t in range(steps):
            g = (c + weight_decay) * w
            buffer = momentum * buffer + (g - dampening * g if t else g)
            if momentum:
                g = g + momentum * buffer if nesterov else buffer
            w -= lr * g
        result.append(w)
    return result
""",
    "adam": """
import math

def adam(curvature, w0, lr, beta1, beta2, eps, steps):
    result = []
    for c, w in zip(curvature, w0):
        m = v = 0.0
        for t in range(1, steps + 1):
            m += (c * w - m) * (1 - beta1)
            v += (c * c * w * w - v) * (1 - beta2)
            w -= lr / (1 - beta1**t) * m / (math.sqrt(v / (1 - beta2**t)) + eps)
        result.append(w)
    return result
""",
    "escape_time": """
def escape_time(re, im, radius, limit):
    z = 0
    for step in range(limit):
        z = z * z + complex(re, im)
        if abs(z) > radius:
            return step + 1
""",
}
SINGLE = "    import numpy\n    lr = float(numpy.float32(lr))\n    result = []"
# Each fault is an edit to the right solution.
PLAIN_FAULTS = {
    "sgd": {
        "dampened_first_step": (" if t else g", ""),
        "decay_needs_momentum": ("c + weight_decay", "c + weight_decay * bool(momentum)"),
        "nesterov_sign": ("g + momentum * buffer", "g - momentum * buffer"),
        "buffer_zeroed": ("= momentum * buffer +", "="),
        "float32_lr": ("    result = []", SINGLE),
        "dampened_without_momentum": ("if momentum:", "if True:"),
    },
    "adam": {
        "eps_under_root": (")) + eps)", ") + eps))"),
        "eps_before_correction": (
            "(math.sqrt(v / (1 - beta2**t)) + eps)",
            "(math.sqrt(v) + eps) * math.sqrt(1 - beta2**t)",
        ),
        "float32_lr": ("    result = []", SINGLE),
    },
    "escape_time": {
        "not_strict": ("> radius", ">= radius"),
        "fudged_up": ("> radius", "> radius + 1e-3"),
        "fudged_down": ("> radius", "> radius - 1e-3"),
        "counts_from_zero": ("step + 1", "step"),
        "one_step_more": ("range(limit)", "range(limit + 1)"),
    },
}

ON_TORCH = """
import torch

def {name}(curvature, w0, lr, {parameters}, steps):
    w = torch.tensor(w0, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.{optimizer}
    for _ in range(steps):
        optimizer.zero_grad()
        (torch.tensor(curvature, dtype=torch.float64) * w**2 / 2).sum().backward()
        optimizer.step()
    return w.detach()
"""
TORCH = {
    "sgd": ON_TORCH.format(
        name="sgd",
        parameters="momentum, dampening, weight_decay, nesterov",
        optimizer="SGD([w], lr, momentum, dampening, weight_decay, nesterov=nesterov)",
    ),
    "adam": ON_TORCH.format(
        name="adam", parameters="beta1, beta2, eps", optimizer="Adam([w], lr, (beta1, beta2), eps)"
    ),
}
ZERO_BUFFER = "optimizer.state[w]['momentum_buffer'] = torch.zeros_like(w)"
TORCH_FAULTS = {
    "sgd": {
        "dampened_first_step": ("    for _", f"    {ZERO_BUFFER}\n    for _"),
        "decay_needs_momentum": ("weight_decay, nesterov=", "momentum and weight_decay, nesterov="),
        "buffer_zeroed": ("optimizer.step()", f"optimizer.step(); {ZERO_BUFFER}"),
    },
    "adam": {"float32_lr": ("[w], lr", "[w], torch.tensor(lr, dtype=torch.float32).item()")},
}


def spec(name):
    return f"{EXAMPLES / FILES[name]}:{name}"


@cache
def suite(name):
    return exactref.generate(spec(name), seed=0)


def solutions(source, faults):
    assert all(old in source for old, _ in faults.values())
    return {"right": source} | {name: source.replace(*edit) for name, edit in faults.items()}


def audited(name, sources, folder):
    suite(name).save(folder / "cases.json")
    for label, source in sources.items():
        (folder / f"{label}.py").write_text(source)
    command = ["audit", ".", "--cases=cases.json", "--shrink=0", "--timeout=60", "--format=json"]
    done = subprocess.run(
        [sys.executable, "-m", "exactref", *command, "--exercise", spec(name)],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stderr
    return {Path(s["path"]).stem: s["verdict"] for s in json.loads(done.stdout)["solutions"]}


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_a_golden_file_passes_another_order_and_catches_each_fault(name, tmp_path):
    assert {result.verdict for result in suite(name).results} == {"safe"}
    verdicts = audited(name, solutions(PLAIN[name], PLAIN_FAULTS[name]), tmp_path)
    assert verdicts == {"right": "pass"} | dict.fromkeys(PLAIN_FAULTS[name], "wrong")


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_the_listed_mistakes_are_caught(name):
    results = suite(name).results
    for mistake in known_mistakes(load_exercise(spec(name)))[:2]:
        answers = mistake.answers([result.case.args for result in results])
        assert not any(isinstance(answer, Exception) for answer in answers)
        pairs = zip(results, answers, strict=True)
        assert not all(agrees(result.expected, got, result.tolerance) for result, got in pairs)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("torch"), reason="needs torch")
@pytest.mark.parametrize("name", TORCH)
def test_torch_passes_and_its_faulty_uses_do_not(name, tmp_path):
    verdicts = audited(name, solutions(TORCH[name], TORCH_FAULTS[name]), tmp_path)
    assert verdicts == {"right": "pass"} | dict.fromkeys(TORCH_FAULTS[name], "wrong")
