// Requests to the server.

export class RequestError extends Error {
  constructor(cause, remedy) {
    super(cause);
    this.remedy = remedy;
  }
}

export function get(route, fields = {}, signal = null) {
  return send(`api/${route}?${new URLSearchParams(given(fields))}`, { signal });
}

export function post(route, fields, signal = null) {
  const headers = { "Content-Type": "application/json" };
  return send(`api/${route}`, { method: "POST", headers, body: JSON.stringify(given(fields)), signal });
}

/** Leaves out the empty fields. A lone surrogate, which the server refuses, becomes U+FFFD, which is as long. */
function given(fields) {
  const entries = Object.entries(fields).filter(([, value]) => value != null && value !== "");
  return Object.fromEntries(entries.map(([name, value]) => [name, value.toWellFormed?.() ?? value]));
}

async function send(address, options) {
  const response = await fetch(address, options).catch(() => null);
  const body = await response?.json().catch(() => null);
  options.signal?.throwIfAborted();
  if (!response) throw new RequestError("the server didn’t answer", "check that ppdb serve is still running");
  if (response.ok && body) return body;
  throw new RequestError(body?.error ?? "the server’s answer couldn’t be read", body?.remedy ?? "see what it printed");
}

/** Runs one task at a time. A new one aborts the requests of the last, so a late answer is never shown. */
export class Latest {
  #controller = null;

  cancel() {
    this.#controller?.abort();
  }

  /** `task` takes the signal to give its requests. `onError` takes the `RequestError` of one that fails. */
  async run(task, onError) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      await task(signal);
    } catch (error) {
      if (error instanceof RequestError) onError(error);
      else if (!signal.aborted) throw error;
    }
  }
}
