// Requests to the daemon that served the page, and the same requests as curl commands.

/** @typedef {{text: string, files: File[], token: string}} SceneRequest */
/** @typedef {{detail?: string, pointer?: string, line?: number, column?: number}} Problem */

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {Problem} problem
   */
  constructor(status, problem) {
    super(problem.detail ?? `The daemon answered with status ${status}.`);
    this.status = status;
    this.problem = problem;
  }
}

/**
 * @param {string} path relative to the page, so that a proxy may put the daemon under a prefix
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
export async function ask(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw new Error(`The request did not reach the daemon (${error.message}).`);
  });
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => ({})));
  return response;
}

/**
 * @param {string} path
 * @param {SceneRequest} request
 * @returns {Promise<Response>}
 */
export function postScene(path, { text, files, token }) {
  const form = new FormData();
  form.append("scene", new Blob([text]), "scene.json");
  for (const file of files) form.append("file", file, file.name);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  return ask(path, { method: "POST", headers, body: files.length ? form : text });
}

/**
 * @param {Response} response
 * @returns {[string, number][]} each stage and its milliseconds
 */
export function stageTimes(response) {
  const header = response.headers.get("Server-Timing") ?? "";
  return [...header.matchAll(/(\w+);dur=([\d.]+)/g)].map((match) => [match[1], Number(match[2])]);
}

/**
 * @param {string} word
 * @returns {string}
 */
function shellQuote(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * A command for a POSIX shell, run in the folder that holds the files. It names the token's variable, not the
 * token, since such commands get passed around.
 * @param {SceneRequest} request
 * @param {string} output
 * @returns {string}
 */
export function curlCommand({ text, files, token }, output) {
  const words = [`curl --fail-with-body ${shellQuote(new URL("v1/render", document.baseURI).href)}`];
  if (token) words.push('-H "Authorization: Bearer $RASTERD_TOKEN"');
  words.push(`-o ${shellQuote(`./${output}`)}`);
  for (const { name } of files) words.push(`-F ${shellQuote(`file=@"./${name.replace(/["\\]/g, "\\$&")}"`)}`);
  words.push(files.length ? "-F 'scene=<-'" : "--data-binary @-");
  let end = "SCENE";
  while (text.includes(end)) end += "_";
  return `${words.join(" \\\n  ")} <<'${end}'\n${text.trimEnd()}\n${end}\n`;
}
