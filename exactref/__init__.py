"""Exact answers, proved-fair hidden tests and audits for numerical code.

The public names are listed in __init__.pyi. Each loads on first use, so that the pytest plugin
and `--help` cost nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
