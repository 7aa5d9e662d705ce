// The note above a map takes two smaller lines where one would be too long, so that its count is never cut.
{
  const flowviz = window.flowviz;
  const [ONE_LINE, TWO_LINES] = [" · ", " · <br>"];
  const SMALLER = 1.5;
  const ruler = document.createElement("canvas").getContext("2d");

  // `note` may have been fitted before, to another width. Any other annotation is left as it is.
  flowviz.fitNote = (note, { width, margin, font }) => {
    if (note.xref !== "paper" || !note.text.includes(ONE_LINE)) return note;
    const text = note.text.replace(TWO_LINES, ONE_LINE);
    const size = note.font.size + (text === note.text ? 0 : SMALLER);
    ruler.font = `${size}px ${font.family}`;
    if (ruler.measureText(text).width < width - margin.r - 4) return { ...note, text, font: { ...note.font, size }, yshift: 0 };
    const smaller = { ...note.font, size: size - SMALLER };
    return { ...note, text: text.replace(ONE_LINE, TWO_LINES), font: smaller, align: "right", yshift: -2 };
  };
}
