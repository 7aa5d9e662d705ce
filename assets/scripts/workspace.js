// The heartbeat, which notices a lost server and what other tabs did, and the private link.
{
  const flowviz = window.flowviz;
  const BEAT_MS = 2000;
  const PATIENCE_MS = 8000;
  const AWAY = "The server is not answering. Trying again…";
  let knownSamples = null;

  async function beat(workspace) {
    // A pulled cable gives no error, only silence.
    const silence = setTimeout(() => flowviz.setText("connection", AWAY), PATIENCE_MS);
    const answer = await flowviz.post("heartbeat", { sample: String(flowviz.get("sample.id")) });
    clearTimeout(silence);
    flowviz.setText("connection", answer ? (answer.refusal ?? "") : AWAY);
    if (!answer || answer.refusal) return;
    if (answer.workspace !== workspace) return location.reload();
    if (String(answer.samples) !== (knownSamples ?? String(answer.samples))) flowviz.samplesChanged();
    knownSamples = String(answer.samples);
    if (!answer.hasSample) await flowviz.run("replace-lost-sample");
  }

  flowviz.onStart(({ workspace }) => {
    let started = false;
    // The first change is the one that ends the start, once the stored view is in.
    flowviz.onChange(async () => {
      if (started) return;
      started = true;
      for (;;) {
        if (!document.hidden) await beat(workspace).catch(reportError);
        await new Promise((resume) => setTimeout(resume, BEAT_MS));
      }
    });
  });

  flowviz.onData("notice", flowviz.notify);
  flowviz.onData("views-changed", () => flowviz.refresh("workspace"));

  flowviz.onData("private-link", (key) => {
    const link = new URL(`open#${key}`, location.href).href;
    const box = flowviz.element("input", { value: link, readOnly: true, ariaLabel: "Private link" });
    document.getElementById("private-link").replaceChildren(box);
    box.closest("dialog").addEventListener("close", () => box.remove(), { once: true });
    box.focus();
    box.select();
  });

  flowviz.onData("saved-times", () => {
    for (const time of document.querySelectorAll("#earlier-views time")) {
      time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    }
  });
}
