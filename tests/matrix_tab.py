"""The way from the maps to the matrix's boxes."""


def open_matrix(page):
    page.click("#show-matrix")
    page.until(lambda: page.texts("#matrix-about") not in ([], [""]))
    page.settle()
