"""Users' own functions: loaded untouched for the plain run, and rewritten for the exact one."""
