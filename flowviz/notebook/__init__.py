"""The library’s face for notebooks: the page’s plots and modes, each from one call."""
