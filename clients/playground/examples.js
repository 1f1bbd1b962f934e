// Fetches the examples, with the shaders and includes that they name.
import { redirect } from "./address.js";
import { ask, askJson, Refusal } from "./daemon.js";
import { FIRST_EXAMPLE, isOwn, nameOf, putProject } from "./projects.js";
import { notify, state, update } from "./store.js";
import { sameWork } from "./work.js";

/** @typedef {import("./work.js").Work} Work */

const NAMED_SOURCE = /"([\w-]+\.(?:shader|cginc|hlsl))"/g;

/** @type {Set<string>} */
const fetched = new Set();

/**
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {Promise<Work>}
 */
async function fetchExample(name, signal) {
  const read = async (/** @type {string} */ file) =>
    (await ask(`examples/${encodeURIComponent(file)}`, signal)).body.text();
  const scene = await read(`${name}.json`);
  const named = (/** @type {string} */ text) => [...text.matchAll(NAMED_SOURCE)].map((match) => match[1]);
  const wanted = new Set(named(scene));
  /** @type {Map<string, string>} */
  const files = new Map();
  for (const file of wanted) {
    try {
      const text = await read(file);
      files.set(file, text);
      for (const include of named(text)) wanted.add(include);
    } catch (error) {
      // What is not among the examples is one of the daemon's own includes.
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return { scene, files };
}

/**
 * Makes sure that the open scene is there. A stored example is fetched too, since the daemon's may be newer.
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function loadOpenScene(signal) {
  if (!state.examples) update({ examples: await askJson("examples/index.json", signal) });
  const { id } = state;
  if (!state.examples?.includes(id)) {
    if (state.projects.has(id)) return;
    redirect(FIRST_EXAMPLE);
    notify(isOwn(id) ? `This browser holds no scene "${nameOf(id)}". To pass a scene on, use "Copy link".`
      : `There is no example "${id}".`);
  } else if (!fetched.has(id)) {
    const original = await fetchExample(id, signal);
    const stored = state.projects.get(id);
    fetched.add(id);
    if (stored && sameWork(stored.original, original)) return;
    const work = stored && !sameWork(stored.work, stored.original) ? stored.work : original;
    putProject({ id, subject: null, undo: [], redo: [], ...stored, original, work });
  }
}
