// The frame debugger: the draws in order, and a slider that stops the frame after any of its queues.
import { find, make } from "./dom.js";

/**
 * @typedef {object} Draw
 * @property {string | null} object
 * @property {string | null} material
 * @property {number} queue
 * @property {string | null} render_type
 * @property {string} light_mode
 * @property {string | null} light
 * @property {string[]} vertex_lights
 * @property {string[]} sh_lights
 */

const MAX_ROWS = 500;
/** @type {[string, number][]} */
const QUEUE_NAMES = [
  ["Overlay", 4000], ["Transparent", 3000], ["AlphaTest", 2450], ["Geometry", 2000], ["Background", 1000],
];

const slider = find("step", HTMLInputElement);
const label = find("step-label", HTMLOutputElement);
const body = find("draws", HTMLTableSectionElement);

/** @type {Draw[]} */
let draws = [];
/** @type {number[]} */
let queues = [];
/** @type {number | null} */
let stop = null;

/**
 * @param {number} queue
 * @returns {string} such as "Transparent+1"
 */
function queueName(queue) {
  const [name, base] = QUEUE_NAMES.reduce((a, b) => (Math.abs(b[1] - queue) < Math.abs(a[1] - queue) ? b : a));
  return queue === base ? name : `${name}${queue > base ? "+" : ""}${queue - base}`;
}

/**
 * @param {Draw} draw
 * @param {number} index
 * @returns {HTMLElement}
 */
function makeRow(draw, index) {
  const lights = [
    draw.light,
    draw.vertex_lights.length && `vertex: ${draw.vertex_lights.join(", ")}`,
    draw.sh_lights.length && `SH: ${draw.sh_lights.join(", ")}`,
  ].filter(Boolean).join("; ");
  const cells = [index + 1, draw.queue, draw.object, draw.material, draw.render_type, draw.light_mode, lights];
  const className = stop === null || draw.queue < stop ? "" : draw.queue === stop ? "current" : "later";
  return make("tr", { className }, ...cells.map((cell) => make("td", {}, `${cell ?? ""}`)));
}

/** A long list shows a window that reaches the current queue. */
function show() {
  const current = draws.findIndex((draw) => draw.queue === stop);
  const first = current < MAX_ROWS ? 0 : current;
  const shown = draws.slice(first, first + MAX_ROWS);
  body.replaceChildren(...shown.map((draw, index) => makeRow(draw, first + index)));
  const drawn = draws.filter((draw) => stop === null || draw.queue <= stop).length;
  label.value = slider.ariaValueText = stop === null
    ? `All queues: ${drawn} ${drawn === 1 ? "draw" : "draws"}`
    : `Up to ${queueName(stop)} (${stop}): ${drawn} of ${draws.length} draws`;
  if (shown.length < draws.length) label.value += `; ${shown.length} are listed`;
}

/** @param {Draw[]} all the whole frame, whatever the slider says */
export function showDraws(all) {
  draws = all;
  queues = [...new Set(all.map((draw) => draw.queue))].sort((a, b) => a - b);
  if (stop !== null && !queues.includes(stop)) stop = null;
  slider.max = `${queues.length}`;
  slider.value = `${stop === null ? queues.length : queues.indexOf(stop)}`;
  show();
}

/** @returns {number | null} the last queue to draw, or null for all */
export function lastQueue() {
  return stop;
}

/** @param {() => void} listener */
export function onStep(listener) {
  slider.addEventListener("input", () => {
    stop = queues[slider.valueAsNumber] ?? null;
    show();
    listener();
  });
}
