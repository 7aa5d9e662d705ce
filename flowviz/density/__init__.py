"""Arrays in, arrays out: density estimates and their contours. Knows nothing of cytometry."""
