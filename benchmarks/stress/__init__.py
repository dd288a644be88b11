"""The soundness stress test: seeded hard cases, against floats and an oracle of its own.

    python -m benchmarks.stress [--cases N] [--seed S]

Only subject.py imports exactref. The rest is written from the model in docs/proof.md.
"""
