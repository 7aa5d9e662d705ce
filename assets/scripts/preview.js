// While a slider moves, only a map's lines and dots change, yet Plotly would redraw its axes, ticks and
// hover data too. This draws just those, about twenty times faster; Plotly catches up at the next pause.
{
  const flowviz = window.flowviz;
  const TYPES = { f4: Float32Array, f8: Float64Array };

  function decoded({ dtype, bdata }) {
    const text = atob(bdata);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new TYPES[dtype](bytes.buffer);
  }

  function pathOf(trace, [across, up]) {
    const [x, y] = [decoded(trace.x), decoded(trace.y)];
    let [path, command] = ["", "M"];
    for (let i = 0; i < x.length; i++) {
      if (!Number.isNaN(x[i])) path += `${command}${across.toPixel(x[i]) - across.start},${up.toPixel(y[i]) - up.start}`;
      command = Number.isNaN(x[i]) ? "M" : "L";
    }
    const stroke = trace.line ? { stroke: trace.line.color, "stroke-width": trace.line.width } : {};
    return flowviz.svg("path", { d: path, fill: trace.fillcolor ?? "none", ...stroke });
  }

  // What a preview cannot change. Null for a figure with more in it than contours.
  flowviz.frameOf = ({ data, layout }) =>
    data.every((trace) => trace.name === "contours" || trace.fill === "toself")
      ? JSON.stringify({ ...layout, images: layout.images?.length })
      : null;

  flowviz.preview = (graph, { data, layout }) => {
    flowviz.endPreview(graph);
    const paths = data.map((trace) => pathOf(trace, flowviz.plotly.axes(graph)));
    flowviz.plotly.lineLayer(graph).before(flowviz.svg("g", { class: "preview" }, ...paths));
    flowviz.plotly.picture(graph)?.setAttributeNS("http://www.w3.org/1999/xlink", "href", layout.images[0].source);
  };

  flowviz.endPreview = (graph) => graph.querySelector(".preview")?.remove();
}
