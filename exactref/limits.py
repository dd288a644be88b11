"""Every limit on input, in one place. docs/limits.md lists them for users."""

MAX_DIGITS = 10_000  # In one number written as text.
MAX_EXPONENT = 10_000  # Its power of ten, either way.
MAX_STEPS = 10**9
MAX_LENGTH = 1_000_000  # Entries in one vector.
MAX_NESTING = 32  # Lists and objects inside each other, in a solution's reply.
MAX_FILE_BYTES = 2**29
MAX_EXACT_BITS = 2**26  # In one exact weight: about 20 million digits.
MAX_BALL_BITS = 2**17  # Working precision, before exact rationals take over.
MAX_OWN_OPERATIONS = 2_000_000  # In one run of a user's own reference.
MAX_OWN_SECONDS = 10  # Of processor time, for its exact answer to one case.
MAX_BOUND_STEPS = 30_000_000  # In making the error bounds of one such run tight.
MAX_SAMPLED_OPERATIONS = 250_000  # In such a run, for its float variants to be tried.
MAX_OWN_BITS = 2**22  # In one of its fractions: about 1.2 million digits.
MAX_SUBMISSION_SECONDS = 120  # For the accepted submission of a problem package, on all its cases.
MAX_CASES = 10**6  # In one generated file.
MAX_RECHECK_CALLS = 2_000  # Of the target, that are watched in one test.
MAX_RECHECK_SECONDS = 3  # Of processor time, for its exact runs, and again for its float runs.
MAX_RECHECK_VALUES = 200_000  # In the arguments and the result of one call.
