// Streams dropped or picked files to the server, one after another, each with its progress bar.
{
  const flowviz = (window.flowviz ??= {});
  let queue = Promise.resolve();

  flowviz.isUploading = () => Boolean(document.querySelector("#upload-progress label"));

  // They go to the workspace and the experiment that were on show when they were dropped.
  function upload(files) {
    const [workspace, experiment] = [flowviz.get("session", "workspace"), flowviz.get("focus", "experiment")];
    let opened = false;
    flowviz.clearOldRefusals();
    for (const file of files) {
      const bar = flowviz.element("progress", { value: 0 });
      const line = flowviz.element("label", {}, flowviz.element("span", {}, file.name), bar);
      document.getElementById("upload-progress").append(line);
      queue = queue.then(async () => {
        const { added, refusals } = await flowviz.sendFile(file, workspace, (sent) => (bar.value = sent));
        refusals.forEach((refusal) => flowviz.notify(refusal, true));
        if (added.length && (await flowviz.run("add-uploads", { ids: added, experiment, show: !opened }))) opened = true;
      }).catch(reportError).finally(() => line.remove());
    }
  }

  addEventListener("beforeunload", (event) => flowviz.isUploading() && event.preventDefault());

  flowviz.onMount((root) => {
    if (!root.matches(".frame")) return;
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
