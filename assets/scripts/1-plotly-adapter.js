// The only place that uses Plotly's private names. It has no public way to give a plot's geometry or camera.
{
  const flowviz = window.flowviz;
  const sceneOf = (graph) => graph._fullLayout?.scene?._scene;

  flowviz.plotly = {
    size: (graph) => graph._fullLayout && [graph._fullLayout.width, graph._fullLayout.height],

    // X and Y, in pixels from the graph's top left corner.
    axes: (graph) =>
      [graph._fullLayout.xaxis, graph._fullLayout.yaxis].map((axis) => ({
        start: axis._offset,
        length: axis._length,
        range: axis.range,
        toPixel: (position) => axis._offset + axis.l2p(position),
        toPosition: (pixel) => axis.p2l(pixel - axis._offset),
      })),

    // Nothing where there is no scene, or no WebGL.
    camera: (graph) => sceneOf(graph)?.glplot && sceneOf(graph).getCamera(),

    // An orthographic view zooms by its aspect ratio.
    orthographicZoom: (graph) => sceneOf(graph)?.camera?._ortho && sceneOf(graph).glplot.getAspectratio(),

    // The group that holds a flat plot's lines, and the picture of its dots.
    lineLayer: (graph) => graph.querySelector(".scatterlayer"),
    picture: (graph) => graph.querySelector("image"),
  };
}
