// The frame debugger: the draws in order, and the frame up to any of them, through `settings.draw_limit`.
import { find, make } from "./dom.js";
import { lightText, passText, reasonFor, stateText } from "./draws.js";
import { state, update, watch } from "./store.js";

/** @typedef {import("./draws.js").Draw} Draw */

/** A longer list is shown a page at a time: the one that has the chosen draw. */
const PAGE_ROWS = 200;

const slider = find("step", HTMLInputElement);
const list = find("draws", HTMLOListElement);

const draws = () => state.explained?.draws ?? [];
const drawn = () => state.drawLimit ?? draws().length;
const firstRow = () => PAGE_ROWS * Math.floor(Math.max(0, (state.drawLimit ?? 0) - 1) / PAGE_ROWS);

/** @param {number} count */
function stepTo(count) {
  update({ drawLimit: Math.max(0, Math.min(draws().length, count)) });
}

/**
 * @param {Draw} draw
 * @param {number} index
 * @returns {HTMLElement}
 */
function makeRow(draw, index) {
  const cells = Object.entries({
    number: `${index + 1}`,
    object: draw.object ?? "",
    pass: passText(draw),
    light: lightText(draw),
    reason: reasonFor(draw, draws()[index - 1]),
    state: stateText(draw),
    keywords: draw.keywords.join(" "),
  }).map(([className, text]) => make("span", { className }, text));
  const [number, object, pass, light, reason, commands, keywords] = cells;
  return make("li", { id: `draw-${index + 1}`, role: "option", onclick: () => stepTo(index + 1) }, number,
    make("div", {}, make("p", {}, object, pass, light), make("p", {}, reason, commands), make("p", {}, keywords)));
}

/** @returns {void} */
function showRows() {
  const first = firstRow();
  list.replaceChildren(...draws().slice(first, first + PAGE_ROWS).map((draw, index) => makeRow(draw, first + index)));
}

/** @returns {void} */
function showStep() {
  const count = draws().length;
  const first = firstRow();
  Object.assign(slider, { max: count, value: drawn() });
  const whole = `${count} ${count === 1 ? "draw" : "draws"}`;
  slider.ariaValueText = state.drawLimit === null ? whole : `${drawn()} of ${count}`;
  const paged = count > PAGE_ROWS ? `; ${first + 1} to ${first + list.children.length} are listed` : "";
  find("step-label", HTMLOutputElement).value = slider.ariaValueText + paged;
  [...list.children].forEach((row, index) => {
    row.ariaSelected = `${first + index + 1 === state.drawLimit}`;
    row.classList.toggle("later", first + index >= drawn());
  });
}

/** @returns {void} */
function revealStep() {
  const row = document.getElementById(`draw-${state.drawLimit}`);
  list.setAttribute("aria-activedescendant", row?.id ?? "");
  row?.scrollIntoView({ block: "nearest" });
}

/** @returns {void} */
export function startFrame() {
  slider.oninput = () => stepTo(slider.valueAsNumber);
  find("step-back", HTMLElement).onclick = () => stepTo(drawn() - 1);
  find("step-on", HTMLElement).onclick = () => stepTo(state.drawLimit === null ? 1 : drawn() + 1);
  list.onkeydown = (event) => {
    const count = { ArrowUp: drawn() - 1, ArrowDown: (state.drawLimit ?? 0) + 1, Home: 1, End: Infinity }[event.key];
    if (count === undefined) return;
    event.preventDefault();
    stepTo(count);
  };
  watch(() => [state.explained, firstRow()], showRows);
  watch(() => [state.explained, state.drawLimit], showStep);
  watch(() => [state.drawLimit], revealStep);
}
