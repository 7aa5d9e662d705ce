// Sends a file to a workspace in chunks, and goes on after a dropped connection (see flowviz/web/uploads.py).
{
  const flowviz = (window.flowviz ??= {});
  const PATIENCE_MS = 10 * 60_000; // for a server that is away
  const SILENCE_MS = 30_000; // a pulled cable gives no error, only silence
  const LONGEST_PAUSE_MS = 4000;
  const AWAY = [0, 408, 502, 503, 504];
  const GONE = 410;
  const TOO_LARGE = 413;
  const SMALLEST_CHUNK = 256 << 10;
  const unfinished = new Set();

  class Refusal extends Error {
    constructor(message, status) {
      super(message);
      this.status = status;
    }
  }

  // Only a chunk has `onSent`, and is given up when it stalls: keeping a large zip may rightly take minutes.
  function attempt(method, url, body, onSent) {
    return new Promise((resolve) => {
      const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
      let silence;
      const stillAlive = () => {
        clearTimeout(silence);
        silence = setTimeout(() => request.abort(), SILENCE_MS);
      };
      request.open(method, url);
      request.responseType = "json";
      request.setRequestHeader("Content-Type", onSent ? "application/octet-stream" : "application/json");
      request.onloadend = () => {
        clearTimeout(silence);
        resolve(request);
      };
      if (onSent) {
        stillAlive();
        request.upload.onprogress = ({ loaded }) => {
          stillAlive();
          onSent(loaded);
        };
      }
      request.send(onSent ? body : JSON.stringify(body));
    });
  }

  async function ask(method, url, body, onSent) {
    let deadline;
    for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const { status, response } = await attempt(method, url, body, onSent);
      if (status === 200 && response) return response;
      if (status !== 200 && !AWAY.includes(status)) {
        throw new Refusal(response?.refusal ?? `The server refused it (error ${status}).`, status);
      }
      if (onSent) await checkReadable(body);
      deadline ??= Date.now() + PATIENCE_MS;
      if (Date.now() > deadline) throw new Refusal("The server is not answering. Try again.");
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }

  // To a request, a file that has changed since it was picked looks like a dropped connection.
  async function checkReadable(chunk) {
    await chunk.slice(0, 1).arrayBuffer().catch(() => {
      throw new Refusal("It cannot be read. It may be a folder, or have been moved or changed.");
    });
  }

  async function send(file, workspaceId, onProgress, completion) {
    const uploads = `uploads/${encodeURIComponent(workspaceId)}`;
    const started = await ask("POST", uploads, { size: file.size });
    if (started.refusal) throw new Refusal(started.refusal);
    const url = `${uploads}/${started.id}`;
    let { chunkBytes } = started;
    unfinished.add(url);
    try {
      for (let offset = 0; offset < file.size; ) {
        const onSent = (bytes) => onProgress((offset + bytes) / file.size);
        try {
          offset = (await ask("PUT", `${url}/${offset}`, file.slice(offset, offset + chunkBytes), onSent)).received;
        } catch (error) {
          if (error.status !== TOO_LARGE || chunkBytes <= SMALLEST_CHUNK) throw error;
          chunkBytes /= 2; // a proxy has a lower limit
        }
      }
      onProgress(1);
      return await ask("POST", url, { name: file.name.toWellFormed(), ...completion });
    } catch (error) {
      cancel(url);
      throw error;
    } finally {
      unfinished.delete(url);
    }
  }

  const cancel = (url) => fetch(url, { method: "DELETE", keepalive: true }).catch(() => null);
  addEventListener("pagehide", () => unfinished.forEach(cancel));

  // Resolves to { added: [ids], refusals: [sentences] }. `onProgress` is given the fraction sent, up to 1.
  // It has `failed` if the server never got the whole file. For `completion`, see Completion in uploads.py.
  flowviz.sendFile = (file, workspaceId, onProgress = () => {}, completion = {}) =>
    send(file, workspaceId, onProgress, completion)
      .catch((error) => (error.status === GONE ? send(file, workspaceId, onProgress, completion) : Promise.reject(error)))
      .catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        return { added: [], failed: true, refusals: [`${file.name} was not stored. ${error.message}`] };
      });
}
