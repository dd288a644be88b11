"""How numbers enter (reading), leave (rounding) and print (text)."""
