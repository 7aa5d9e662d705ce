// Streams dropped or picked files and folders to the server, which then takes each drop as one change.
// See flowviz/web/intake.py.
{
  const flowviz = (window.flowviz ??= {});
  const AT_ONCE = 3;
  const MOST_FILES = 20_000;
  const HIDDEN = /(^|\/)(\.|~\$|__MACOSX|Thumbs\.db$|desktop\.ini$)/;
  const known = new Set(); // the drops that this tab has seen to
  let queue = Promise.resolve();
  let summary = [];

  flowviz.isUploading = () => Boolean(document.querySelector("#upload-progress label"));

  // `found` resolves to [path, file] pairs. They go to the workspace and the experiment now on show.
  function upload(found) {
    const drop = [...crypto.getRandomValues(new Uint8Array(8))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    const [workspace, experiment] = [flowviz.get("session", "workspace"), flowviz.get("focus", "experiment")];
    const [title, bar] = [flowviz.element("span", {}, "Waiting…"), flowviz.element("progress", { value: 0 })];
    const line = flowviz.element("label", {}, title, bar);
    flowviz.clearOldRefusals();
    document.getElementById("upload-progress").append(line);
    known.add(drop);
    queue = queue.then(async () => {
      const files = await found;
      if (!files.length) return flowviz.notify("That folder holds no files.", true);
      const failures = await sendAll(files, workspace, { drop, experiment }, title, bar);
      await finish(drop, failures);
    }).catch((error) => flowviz.notify(`Nothing was opened. ${error.message}`, true)).finally(() => line.remove());
  }

  async function sendAll(files, workspace, to, title, bar) {
    const [waiting, failures] = [[...files], []];
    let done = 0;
    bar.max = files.reduce((bytes, [, file]) => bytes + file.size, 1);
    async function sendSome() {
      while (waiting.length) {
        const position = files.length - waiting.length;
        const [name, file] = waiting.shift();
        let counted = 0;
        title.textContent = files.length > 1 ? `${done} of ${files.length} files` : name;
        const { failed, refusals } = await flowviz.sendFile(file, workspace, (fraction) => {
          bar.value += (fraction - counted) * file.size;
          counted = fraction;
        }, { name: name.toWellFormed(), to: { ...to, position } });
        if (failed) failures.push(...refusals);
        done++;
      }
    }
    await Promise.all(Array.from({ length: AT_ONCE }, sendSome));
    return failures;
  }

  async function finish(drop, failures = []) {
    const more = failures.length > 3 ? [`${failures.length - 3} more files were not stored.`] : [];
    summary = [];
    await flowviz.run("add-uploads", drop);
    summary.push(...[...failures.slice(0, 3), ...more].map((text) => ({ name: "", fate: "broken", text })));
    showSummary();
    const isPlain = summary.length === 1 && isAdded(summary[0]); // the list shows as much
    if (!summary.length || isPlain) return;
    // The notice takes its room from the plots, so many files that were used share one sentence.
    const used = summary.length > 2 ? summary.filter(({ fate }) => fate === "used") : [];
    const together = used.length ? [`Also read: ${used.map(({ name }) => name).join(", ")}. “Open…” has the details.`] : [];
    const added = summary.filter(isAdded);
    const others = summary.filter((line) => !used.includes(line) && !isAdded(line));
    const first = added.length ? [`Added ${added.map(({ name }) => name).join(" and ")}.`] : [];
    const lines = [...first, ...others.map(sentence), ...together];
    const isRefusal = summary.every(isLeftOut) || summary.some(({ fate }) => fate === "broken");
    flowviz.notify(lines.join(summary.some(isLeftOut) ? "\n" : " "), isRefusal);
  }

  const isLeftOut = ({ fate }) => fate === "left out" || fate === "broken";
  const isAdded = ({ text }) => text === "Added.";
  function sentence(line) {
    if (isAdded(line)) return `Added ${line.name}.`;
    if (!line.name || (isLeftOut(line) && line.text.includes(line.name))) return line.text;
    return `${line.name}: ${isLeftOut(line) ? "Left out. " : ""}${line.text}`;
  }

  // The notice fades, so the Open dialog keeps the last summary.
  function showSummary() {
    const lines = summary.map((line) => flowviz.element("p", { className: isLeftOut(line) ? "left-out" : "" }, sentence(line)));
    const heading = lines.length ? [flowviz.element("h3", {}, "Last opened")] : [];
    document.getElementById("drop-summary")?.replaceChildren(...heading, ...lines);
  }

  flowviz.onData("drop-summary", (lines) => (summary = lines));
  flowviz.onData("left-drops", (drops) => {
    for (const drop of drops.filter((each) => !known.has(each))) {
      known.add(drop);
      queue = queue.then(async () => {
        await finish(drop);
        flowviz.notify("An upload was cut short. The files that had arrived were kept; drop the others again.", true);
      });
    }
  });

  // A new experiment's name is selected for typing, once its box has been painted.
  flowviz.onData("name-experiment", function select(id, tries = 60) {
    const box = document.getElementById(id);
    if (box) box.select();
    else if (tries) setTimeout(() => select(id, tries - 1), 50);
  });

  async function filesIn(entry, found) {
    const path = entry.fullPath.slice(1);
    if (path.includes("/") && HIDDEN.test(path.slice(path.indexOf("/")))) return;
    if (found.length > MOST_FILES) throw new Error(`That is more than ${MOST_FILES.toLocaleString("en")} files.`);
    if (entry.isFile) return found.push([path, await new Promise((ok, fail) => entry.file(ok, fail))]);
    const reader = entry.createReader();
    const next = () => new Promise((ok, fail) => reader.readEntries(ok, fail)); // a hundred at a time
    for (let entries = await next(); entries.length; entries = await next()) {
      for (const inner of entries) await filesIn(inner, found);
    }
  }

  // The items can be asked for their entries only while the drop's event lasts.
  async function dropped({ items }) {
    const found = [];
    const given = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    for (const [entry, file] of given) {
      if (entry?.isDirectory) await filesIn(entry, found);
      else found.push([file.name, file]);
    }
    return found;
  }

  function picker(properties) {
    const input = flowviz.element("input", { type: "file", multiple: true, ...properties });
    input.onchange = () => {
      const files = [...input.files].filter(({ webkitRelativePath: path }) => !HIDDEN.test(path.slice(path.indexOf("/"))));
      upload(files.map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
      document.querySelector("#open header button")?.click(); // it would cover the progress
    };
    return input;
  }

  addEventListener("beforeunload", (event) => flowviz.isUploading() && event.preventDefault());

  flowviz.onMount((root) => {
    if (root.matches(".frame")) document.getElementById("drop-zone").append(picker({ id: "files" }));
    if (!root.matches("#open")) return;
    const [files, folder] = [picker({ hidden: true }), picker({ id: "folder", hidden: true, webkitdirectory: true })];
    root.append(files, folder);
    document.getElementById("pick-files").onclick = () => files.click();
    document.getElementById("pick-folder").onclick = () => folder.click();
    showSummary();
  });

  // The whole window takes a drop, so that a near miss does not make the browser download the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") upload(dropped(event.dataTransfer));
    });
  }
}
