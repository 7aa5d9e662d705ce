"""Blurring and sharpening counts on a grid, which the estimators are built from."""
