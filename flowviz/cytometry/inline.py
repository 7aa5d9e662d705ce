"""How an object shows itself in a notebook."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS = 60


def inline_table(caption: str, frame: "DataFrame") -> str:
    """HTML in which users' text stays text. The classes keep MathJax away from dollar signs."""
    table = frame.to_html(index=False, na_rep="", max_rows=MOST_ROWS, border=0)
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(caption)}</p>{table}</div>'
