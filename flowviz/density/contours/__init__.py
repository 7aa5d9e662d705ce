"""From a density to its contour lines."""
