// Brings the picture, the draws and the inspector up to date with the state. All requests start here, one at a
// time. A round takes the state as it is then, so changes never pile up; an outage only means another round.
import { ask, askJson, bodyOf, formOf, Outage, Refusal, timesIn, warningIn } from "./daemon.js";
import { loadOpenScene } from "./examples.js";
import { parseObject, setValue } from "./json-text.js";
import { describeBuiltIns, describeChecked, inspectedMaterial, sourceOfShader } from "./materials.js";
import { currentWork, sameItems, state, update, watch } from "./store.js";
import { sourcesOf } from "./work.js";

/** @typedef {import("./work.js").Work} Work */

const TYPING_PAUSE_MS = 250;
/** An outdated request gets this long, so that a drag shows pictures and an endless shader holds nothing up. */
const PATIENCE_MS = 1500;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 4000;

/** @type {{id: string, at: number, controller: AbortController} | null} */
let round = null;
let outdated = false;
let timer = 0;
let retryMs = FIRST_RETRY_MS;
/** @type {unknown[] | null} what the picture on show was made from */
let pictured = null;
/** @type {unknown[] | null} */
let checkedFrom = null;

const pictureInputs = () => [state.id, currentWork(), state.drawLimit, state.playTime, state.token];

/**
 * @param {Work} work
 * @returns {Work} where the frame debugger and the clock stand
 */
export function asShown(work) {
  let { scene } = work;
  if (!parseObject(scene)) return work;
  if (state.drawLimit !== null) scene = setValue(scene, ["settings", "draw_limit"], state.drawLimit);
  if (state.playTime !== null) scene = setValue(scene, ["settings", "time"], state.playTime);
  return { ...work, scene };
}

/**
 * @param {Work} work
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function render(work, signal) {
  const inputs = pictureInputs();
  if (state.picture && !state.problem && sameItems(inputs, pictured)) return;
  const { headers, body } = await ask("v1/render", signal, bodyOf(asShown(work)));
  signal.throwIfAborted();
  pictured = inputs;
  const { comment } = parseObject(work.scene) ?? {};
  const caption = typeof comment === "string" ? comment : "";
  update({ picture: { blob: body, caption, warning: warningIn(headers), times: timesIn(headers) }, problem: null });
}

/**
 * @param {Work} work
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function explain(work, signal) {
  if (state.explained?.work === work) return;
  const { camera, draws } = await askJson("v1/explain", signal, bodyOf(work));
  signal.throwIfAborted();
  // A debugger that stood at the last draw goes on showing the whole frame.
  const partial = (state.drawLimit ?? Infinity) < Math.min(draws.length, state.explained?.draws.length ?? 0);
  update({ explained: { work, camera, draws }, drawLimit: partial ? state.drawLimit : null });
}

/**
 * A shader that does not compile keeps its last description; the render says what is wrong with it.
 * @param {Work} work
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function describe(work, signal) {
  if (!state.builtIns) update({ builtIns: describeBuiltIns(await askJson("v1/shaders", signal)) });
  const name = inspectedMaterial(work, state.material)?.shader;
  const source = name === undefined ? null : sourceOfShader(work, name);
  if (name === undefined || !source) return;
  const files = new Map(sourcesOf(work));
  if (source.code !== undefined) files.set(source.file, source.code);
  const inputs = [state.id, name, source.file, ...[...files].flat()];
  if (state.checked && sameItems(inputs, checkedFrom)) return;
  const path = `v1/shaders/check?name=${encodeURIComponent(source.file)}`;
  const reply = await askJson(path, signal, files.size ? formOf(files) : "");
  signal.throwIfAborted();
  checkedFrom = inputs;
  update({ checked: { name, description: describeChecked(reply) } });
}

/**
 * @param {Refusal} refusal
 * @param {Work | undefined} work
 */
function showRefusal({ status, details, message }, work) {
  if (status !== 401) {
    update({ problem: { ...details, message, status, work } });
    return;
  }
  const asked = state.token ? "The daemon does not accept this token." : "This daemon needs its token.";
  update({ problem: { message: details.code === "bad_token" ? message : asked, status } });
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function catchUp(signal) {
  await loadOpenScene(signal);
  const work = currentWork();
  if (!work || signal.aborted) return;
  outdated = false;
  clearTimeout(timer);
  try {
    await render(work, signal);
    if (!outdated) await explain(work, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!outdated) showRefusal(error, work);
  }
  try {
    if (!outdated) await describe(work, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

/** @returns {Promise<void>} */
async function runRound() {
  const controller = new AbortController();
  round = { id: state.id, at: performance.now(), controller };
  outdated = false;
  let retryAfterMs = null;
  try {
    await catchUp(controller.signal);
    retryMs = FIRST_RETRY_MS;
  } catch (error) {
    if (controller.signal.aborted) {
      outdated = true;
    } else if (error instanceof Outage) {
      retryAfterMs = Math.max(retryMs, error.retryAfterMs);
      retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
      update({ problem: { message: `${error.message} Your work is kept, and the page tries again by itself.` } });
    } else {
      update({ problem: { message: error instanceof Error ? error.message : `${error}` } });
    }
  }
  round = null;
  clearTimeout(timer);
  if (outdated) {
    wake();
    return;
  }
  if (retryAfterMs !== null) timer = setTimeout(runRound, retryAfterMs);
  update({ busy: false });
}

/** @returns {void} */
function wake() {
  const now = performance.now();
  const running = round;
  outdated = true;
  clearTimeout(timer);
  if (!running) timer = setTimeout(runRound, state.typedAt + TYPING_PAUSE_MS - now);
  else if (running.id !== state.id) running.controller.abort();
  // A daemon that is silent would be no quicker with a newer request.
  else if (!state.stalled) timer = setTimeout(() => running.controller.abort(), running.at + PATIENCE_MS - now);
  update({ busy: true });
}

/** @returns {void} */
export function startPipeline() {
  watch(() => [...pictureInputs(), state.material], wake);
}
