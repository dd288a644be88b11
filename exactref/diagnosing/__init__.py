"""Comparing a solution's floats with its own exact run, in the solution's process.

That process may be a learner's, so nothing here imports a built-in exercise or knows an answer.
"""
