// Streams dropped or picked files to the server, one after another, each with its progress bar.
{
  const flowviz = (window.flowviz ??= {});
  let largestFile;
  let queue = Promise.resolve();

  function send(file, bar) {
    const refused = (why) => ({ added: [], refusals: [`${file.name}: ${why}`] });
    if (file.size > largestFile) return refused("it is over the limit of 4 GB. Export fewer events or channels.");
    return new Promise((resolve) => {
      const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
      request.open("POST", "samples");
      request.responseType = "json";
      request.setRequestHeader("X-File-Name", encodeURIComponent(file.name.toWellFormed()));
      request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
      request.upload.onload = () => bar.removeAttribute("value");
      request.onloadend = () => {
        const why = request.status ? `the server refused it (error ${request.status}).` : "the upload was cut off.";
        resolve(request.response?.refusals ? request.response : refused(`${why} Nothing was stored.`));
      };
      request.send(file);
    });
  }

  function upload(files) {
    let opened = false;
    for (const file of files) {
      const bar = flowviz.element("progress", { value: 0 });
      const line = flowviz.element("label", {}, flowviz.element("span", {}, file.name), bar);
      document.getElementById("upload-progress").append(line);
      queue = queue.then(async () => {
        const { added, refusals } = await send(file, bar);
        refusals.forEach(flowviz.notify);
        flowviz.refresh("samples");
        if (added.length && !opened) opened = await flowviz.run("open-sample", added[0]);
        line.remove();
      }).catch(reportError);
    }
  }

  flowviz.onStart((start) => {
    largestFile = start.largestFile;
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
