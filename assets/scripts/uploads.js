// Streams dropped or picked files to the server, one after another, each with its progress bar.
{
  const flowviz = (window.flowviz ??= {});
  let largestFile;
  let queue = Promise.resolve();

  flowviz.samplesChanged = () => flowviz.refresh("samples", "compare-chips", "grid", "overlay");

  async function send(file, bar) {
    const refused = (why) => ({ added: [], refusals: [`${file.name} was not stored. ${why}`] });
    if (file.size > largestFile) return refused("It is over the limit of 4 GB. Export fewer events or channels.");
    const room = await flowviz.post("samples/room", { size: file.size });
    if (!room || room.refusal) return refused(room?.refusal ?? "The server is not answering.");
    return new Promise((resolve) => {
      const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
      request.open("POST", "samples");
      request.responseType = "json";
      request.setRequestHeader("X-File-Name", encodeURIComponent(file.name.toWellFormed()));
      request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
      request.upload.onload = () => bar.removeAttribute("value");
      request.onloadend = () => {
        const { status, response } = request;
        const cutOff = [0, 502, 503, 504].includes(status);
        const why = cutOff ? "The upload was cut off. Try again." : `The server refused it (error ${status}).`;
        resolve(response?.refusals ? response : refused(response?.refusal ?? why));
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
        flowviz.samplesChanged();
        if (added.length && !opened) opened = await flowviz.run("open-sample", added[0]);
      }).catch(reportError).finally(() => line.remove());
    }
  }

  flowviz.onStart((start) => {
    largestFile = start.largestFile;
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
