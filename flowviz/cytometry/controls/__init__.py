"""From single-stain controls to a spillover matrix or to reference spectra, and the checks of a matrix."""
