// Fits the text of a plot to its size on the screen, which the server does not know.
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

  function widthOf(text, size, { family }) {
    ruler.font = `${size}px ${family}`;
    return ruler.measureText(text.replace(/<[^>]*>/g, "")).width;
  }

  // The `title` and `ticktext` for an axis as the server sent it, and of `length` pixels.
  flowviz.fitAxis = (axis, length, font, isAcross) => {
    let { title } = axis;
    const { tickvals, ticktext, range } = axis;
    const room = length + 16; // a title may reach into the margins
    if (title?.text && title.font?.size && widthOf(title.text, title.font.size, font) > room) {
      const size = Math.max((title.font.size * room) / widthOf(title.text, title.font.size, font), 8);
      title = { ...title, font: { ...title.font, size } };
    }
    // Only numbers at even steps can be spared.
    const isEven = isAcross && range && axis.tickangle === 0 && ticktext?.every((label) => /^[\d.−KMG]+$/.test(label));
    if (!isEven) return { title, ticktext };
    const at = (i) => (length * tickvals[i]) / (range[1] - range[0]);
    const half = (i) => widthOf(ticktext[i], axis.tickfont?.size ?? font.size, font) / 2;
    const touch = (step) => ticktext.some((_, i) => i >= step && Math.abs(at(i) - at(i - step)) < half(i) + half(i - step) + 2);
    const step = [1, 2, 3].find((each) => !touch(each)) ?? 4;
    const zero = Math.max(ticktext.indexOf("0"), 0);
    return { title, ticktext: ticktext.map((label, i) => ((i - zero) % step ? "" : label)) };
  };
}
