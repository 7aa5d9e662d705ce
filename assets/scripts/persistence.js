// Keeps this tab's state across a reload.
{
  const flowviz = window.flowviz;
  const isRecord = (value) => value?.constructor === Object;

  // What a later release adds to the state gets its default in a state that was stored earlier.
  function over(defaults, stored) {
    if (!isRecord(defaults) || !isRecord(stored)) return stored === undefined ? defaults : stored;
    const keys = Object.keys({ ...defaults, ...stored });
    return Object.fromEntries(keys.map((key) => [key, over(defaults[key], stored[key])]));
  }

  flowviz.onStart((start) => {
    const stored = JSON.parse(sessionStorage.getItem("flowviz")) ?? {};
    Object.assign(flowviz.state(), over(start.state, stored));
    flowviz.onChange(() => sessionStorage.setItem("flowviz", JSON.stringify(flowviz.state())));
  });
}
