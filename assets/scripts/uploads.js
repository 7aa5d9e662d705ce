// Streams dropped or picked files to the server, one after another, each with its progress bar.
{
  const flowviz = (window.flowviz ??= {});
  let workspace;
  let queue = Promise.resolve();

  flowviz.samplesChanged = () => flowviz.refresh("samples", "compare-chips", "grid", "overlay");

  function upload(files) {
    let opened = false;
    for (const file of files) {
      const bar = flowviz.element("progress", { value: 0 });
      const line = flowviz.element("label", {}, flowviz.element("span", {}, file.name), bar);
      document.getElementById("upload-progress").append(line);
      queue = queue.then(async () => {
        const { added, refusals } = await flowviz.sendFile(file, workspace, (sent) => (bar.value = sent));
        refusals.forEach(flowviz.notify);
        flowviz.samplesChanged();
        if (added.length && !opened) opened = await flowviz.run("open-sample", added[0]);
      }).catch(reportError).finally(() => line.remove());
    }
  }

  flowviz.onStart((start) => {
    workspace = start.workspace;
    addEventListener("beforeunload", (event) => {
      if (document.querySelector("#upload-progress label")) event.preventDefault();
    });
    const picker = flowviz.element("input", { id: "files", type: "file", multiple: true });
    picker.onchange = () => {
      upload([...picker.files]);
      picker.value = "";
    };
    document.getElementById("drop-zone").append(picker);
  });

  // The whole window takes a drop, so that a near miss does not make the browser download the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") upload([...event.dataTransfer.files]);
    });
  }
}
