// The scene's text, with syntax colours and the daemon's complaint at its place.
import { find, make } from "./dom.js";

/** @typedef {import("./json-text.js").Span} Span */

const COLORED = /("(?:[^"\\]|\\.)*")(\s*:)?|-?\d[\d.eE+-]*|true|false|null/g;
/** Past this many characters, colours would slow typing down. */
const MAX_COLORED = 100_000;

const area = find("text", HTMLTextAreaElement);
const backdrop = find("backdrop", HTMLElement);
const scroller = find("editor", HTMLElement);
const banner = find("problem", HTMLElement);

/**
 * @param {string} line
 * @returns {HTMLElement}
 */
function colorLine(line) {
  const row = make("div", {});
  let done = 0;
  for (const match of area.textLength > MAX_COLORED ? [] : line.matchAll(COLORED)) {
    const token = match[1] ?? match[0];
    const className = match[2] ? "key" : match[1] ? "string" : "literal";
    row.append(line.slice(done, match.index), make("span", { className }, token));
    done = match.index + token.length;
  }
  row.append(line.slice(done));
  return row;
}

/** @returns {void} */
function paint() {
  const rows = document.createDocumentFragment();
  for (const line of area.value.split("\n")) rows.append(colorLine(line));
  backdrop.replaceChildren(rows);
}

/** @returns {string} */
export function getText() {
  return area.value;
}

/** @param {string} text */
export function setText(text) {
  area.value = text;
  paint();
}

/** @param {() => void} listener called after each change that the user types */
export function onEdit(listener) {
  area.addEventListener("input", listener);
}

/**
 * Marks the first line of a span and hangs the message under it.
 * @param {string} message
 * @param {Span} span
 * @returns {HTMLElement} a button that moves the caret there
 */
function markSpan(message, { start, end }) {
  const before = area.value.slice(0, start).split("\n");
  const [marked] = area.value.slice(start, end).split("\n", 1);
  const [after] = area.value.slice(start + marked.length).split("\n", 1);
  const row = make("div", {}, before.at(-1) ?? "", make("mark", {}, marked), after);
  row.dataset.problem = message;
  backdrop.children[before.length - 1].replaceWith(row);
  const onclick = () => {
    area.setSelectionRange(start, start + marked.length);
    area.focus({ preventScroll: true });
    scroller.scrollTop = row.offsetTop - scroller.clientHeight / 3;
  };
  return make("button", { type: "button", onclick }, `Line ${before.length}`);
}

/**
 * @param {string} message
 * @param {Span | null} span
 */
export function showProblem(message, span) {
  clearProblem();
  banner.append(make("span", {}, message), span ? markSpan(message, span) : "");
  area.ariaInvalid = String(span !== null);
}

/** @returns {void} */
export function clearProblem() {
  if (backdrop.querySelector("mark")) paint();
  banner.replaceChildren();
  area.ariaInvalid = "false";
}

area.addEventListener("input", paint);
// Enter keeps the indentation. Tab is left alone, so that it still moves the focus.
area.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  const line = area.value.slice(0, area.selectionStart).split("\n").at(-1) ?? "";
  // Unlike an assignment, this keeps the undo history.
  if (document.execCommand("insertText", false, `\n${line.match(/^[ \t]*/)?.[0]}`)) event.preventDefault();
});
