"""What both built-in exercises share: momentum on the quadratic loss w'Hw/2."""
