// One request to the daemon that served the page. A render may rightly take minutes, so a slow reply is not
// judged by the clock alone: the daemon is probed meanwhile, and given up on when the probes go unanswered too.
import { state, update } from "./store.js";

/** @typedef {import("./work.js").Work} Work */
/**
 * @typedef {{code?: string, detail?: string, pointer?: string, file?: string, line?: number, column?: number}}
 *   ProblemDetails
 */
/** @typedef {{headers: Headers, body: Blob}} Reply */

const PROBE_PAUSE_MS = 1500;
const PROBE_TIMEOUT_MS = 3000;
const MAX_MISSED_PROBES = 5;
/** Well past the daemon's default deadline: this is for a connection that died unnoticed. */
const REQUEST_TIMEOUT_MS = 600_000;

/** The same request would be refused again. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {ProblemDetails} details
   */
  constructor(status, details) {
    super(details.detail ?? `The daemon answered with status ${status}.`);
    this.status = status;
    this.details = details;
  }
}

/** The same request may well succeed later. */
export class Outage extends Error {
  /**
   * @param {string} message
   * @param {number} [retryAfterMs]
   */
  constructor(message, retryAfterMs = 0) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/**
 * @param {AbortController} request which this aborts if the daemon stays silent
 * @returns {Promise<void>}
 */
async function probeDuring(request) {
  for (let missed = 0; missed < MAX_MISSED_PROBES;) {
    await new Promise((resolve) => setTimeout(resolve, PROBE_PAUSE_MS));
    if (request.signal.aborted) return;
    const options = { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS), cache: /** @type {const} */ ("no-store") };
    const answered = await fetch("healthz", options).then(() => true, () => false);
    if (request.signal.aborted) return;
    missed = answered ? 0 : missed + 1;
    update({ stalled: !answered });
  }
  request.abort();
}

/** @returns {Record<string, string>} */
function authorization() {
  const [odd] = state.token.match(/[^ -~]/u) ?? [];
  if (!odd) return state.token ? { Authorization: `Bearer ${state.token}` } : {};
  const what = /[“”„‘’]/.test(odd) ? "curly quotes" : `the character "${odd}"`;
  throw new Refusal(401, { code: "bad_token", detail: `A token cannot hold ${what}. Enter it as the daemon has it.` });
}

/**
 * @param {Response} response
 * @param {Blob} body
 * @returns {Promise<Error>}
 */
async function failureOf({ status, headers }, body) {
  /** @type {ProblemDetails} */
  const details = await body.text().then(JSON.parse).catch(() => null) ?? {};
  // A 504 with a code is the render's own deadline; without one it is a proxy's.
  if (![429, 502, 503].includes(status) && (status !== 504 || details.code)) return new Refusal(status, details);
  const message = `The daemon cannot take the request now (${details.detail ?? `status ${status}`}).`;
  return new Outage(message, 1000 * Number(headers.get("Retry-After")) || 0);
}

/**
 * @param {string} path relative to the page, so that a proxy may put the daemon under a prefix
 * @param {AbortSignal} signal
 * @param {BodyInit} [content] to post
 * @returns {Promise<Reply>}
 */
export async function ask(path, signal, content) {
  const headers = path.startsWith("v1/") ? authorization() : {};
  const request = new AbortController();
  const abort = () => request.abort();
  const timer = setTimeout(abort, REQUEST_TIMEOUT_MS);
  signal.throwIfAborted();
  signal.addEventListener("abort", abort);
  probeDuring(request);
  let response, body;
  try {
    const method = content === undefined ? "GET" : "POST";
    response = await fetch(path, { method, headers, body: content, signal: request.signal });
    body = await response.blob();
  } catch {
    signal.throwIfAborted();
    throw new Outage(request.signal.aborted ? "The daemon is not answering." : "The daemon cannot be reached.");
  } finally {
    signal.removeEventListener("abort", abort);
    clearTimeout(timer);
    abort();
    update({ stalled: false });
  }
  if (!response.ok) throw await failureOf(response, body);
  return { headers: response.headers, body };
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {BodyInit} [content]
 * @returns {Promise<any>}
 */
export async function askJson(path, signal, content) {
  return JSON.parse(await (await ask(path, signal, content)).body.text());
}

/**
 * @param {Iterable<[string, import("./work.js").Content]>} files
 * @returns {FormData}
 */
export function formOf(files) {
  const form = new FormData();
  for (const [name, content] of files) form.append("file", new Blob([content]), name);
  return form;
}

/**
 * @param {Work} work
 * @returns {BodyInit}
 */
export function bodyOf({ scene, files }) {
  if (!files.size) return scene;
  const form = formOf(files);
  form.append("scene", new Blob([scene]), "scene.json");
  return form;
}

/**
 * @param {Headers} headers
 * @returns {[string, number][]} each phase and its milliseconds
 */
export function timesIn(headers) {
  const header = headers.get("Server-Timing") ?? "";
  return [...header.matchAll(/(\w+);dur=([\d.]+)/g)].map((match) => [match[1], Number(match[2])]);
}

/**
 * The browser joins repeated headers with commas, which warnings also contain, so they stay joined.
 * @param {Headers} headers
 * @returns {string}
 */
export function warningIn(headers) {
  return (headers.get("Rasterd-Warning") ?? "").replace(/(%[89A-F][0-9A-F])+/gi, (run) =>
    new TextDecoder().decode(Uint8Array.from(run.split("%").slice(1), (digits) => parseInt(digits, 16))));
}
