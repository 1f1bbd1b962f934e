// The open file's text: a see-through text area over a coloured copy, which also carries the mark of a fault.
import { find, make } from "./dom.js";
import { faultPlace } from "./fault-place.js";
import { highlightJson, highlightNothing, highlightShader } from "./highlight.js";
import { edit } from "./projects.js";
import { currentWork, state, update, watch } from "./store.js";
import { SCENE, textOf, withText } from "./work.js";

/** @typedef {import("./highlight.js").Piece} Piece */
/** @typedef {{pieces: Piece[], problem?: string}} Line */

/** Past this many characters, colours would slow typing down. */
const MAX_COLORED = 150_000;

const area = find("text", HTMLTextAreaElement);
const backdrop = find("backdrop", HTMLElement);
const scroller = find("editor", HTMLElement);

/** @type {string[]} the backdrop's lines, as JSON */
let drawn = [];
let openFile = "";
/** @type {Map<string, number>} */
const scrollTops = new Map();

/**
 * @param {ArrayLike<string>} a
 * @param {ArrayLike<string>} b
 * @returns {[number, number]} how many items they share at the start, and then at the end
 */
function sharedEnds(a, b) {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [head, tail];
}

/**
 * @param {Piece[]} pieces
 * @param {number} start
 * @param {number} end
 * @returns {Piece[]} those between two columns
 */
function slicePieces(pieces, start, end) {
  let at = 0;
  return pieces.map(([className, text]) => {
    at += text.length;
    return [className, text.slice(Math.max(0, start - at + text.length), Math.max(0, end - at + text.length))];
  });
}

/**
 * @param {string} text
 * @returns {Line[]}
 */
function linesOf(text) {
  const language = state.file === SCENE ? highlightJson : highlightShader;
  const highlight = text.length > MAX_COLORED ? highlightNothing : language;
  let inComment = false;
  /** @type {Line[]} */
  const lines = text.split("\n").map((line) => {
    const result = highlight(line, inComment);
    inComment = result.inComment;
    return { pieces: result.pieces };
  });
  const place = faultPlace();
  if (place?.file === state.file) {
    const { pieces } = lines[place.line - 1];
    const start = place.start - text.slice(0, place.start).lastIndexOf("\n") - 1;
    const marked = text.slice(place.start, place.end);
    const [before, after] = [slicePieces(pieces, 0, start), slicePieces(pieces, start + marked.length, Infinity)];
    lines[place.line - 1] = { pieces: [...before, ["mark", marked], ...after], problem: state.problem?.message };
  }
  return lines;
}

/**
 * @param {Line} line
 * @returns {HTMLElement}
 */
function makeRow({ pieces, problem }) {
  const row = make("div", {});
  for (const [className, text] of pieces.filter((piece) => piece[1])) {
    row.append(className === "mark" ? make("mark", {}, text) : className ? make("span", { className }, text) : text);
  }
  if (problem) row.dataset.problem = problem;
  return row;
}

/** @param {string} text of which only the lines that changed are made again */
function drawBackdrop(text) {
  const lines = linesOf(text);
  const wanted = lines.map((line) => JSON.stringify(line));
  const [head, tail] = sharedEnds(drawn, wanted);
  const rows = document.createDocumentFragment();
  for (const line of lines.slice(head, lines.length - tail)) rows.append(makeRow(line));
  const changed = new Range();
  changed.setStart(backdrop, head);
  changed.setEnd(backdrop, drawn.length - tail);
  changed.deleteContents();
  changed.insertNode(rows);
  drawn = wanted;
}

/** @param {number} offset whose line is scrolled to, unless it is in view */
function scrollTo(offset) {
  const row = backdrop.children[area.value.slice(0, offset).split("\n").length - 1];
  const top = row instanceof HTMLElement ? row.offsetTop - scroller.scrollTop : 0;
  if (top < 0 || top > scroller.clientHeight - 70) scroller.scrollTop += top - scroller.clientHeight / 3;
}

/** @returns {void} */
function show() {
  const work = currentWork();
  const text = (work && textOf(work, state.file)) ?? "";
  const file = JSON.stringify([state.id, state.file]);
  const switched = file !== openFile;
  const before = area.value;
  if (switched) scrollTops.set(openFile, scroller.scrollTop);
  openFile = file;
  area.disabled = !work;
  area.ariaLabel = state.file === SCENE ? "The scene, as JSON" : state.file;
  area.ariaInvalid = `${faultPlace()?.file === state.file}`;
  if (before !== text) area.value = text;
  drawBackdrop(area.value);
  if (switched) {
    area.setSelectionRange(0, 0);
    scroller.scrollTop = scrollTops.get(file) ?? 0;
  } else if (before !== text) {
    // After an undo, or a change by a control, the caret stands at what changed.
    const caret = text.length - sharedEnds(before, text)[1];
    area.setSelectionRange(caret, caret);
    if (document.activeElement === area) scrollTo(caret);
  }
}

/** Opens the file that the problem is in, and selects the place. */
export function goToFault() {
  const place = faultPlace();
  if (!place) return;
  update({ file: place.file, panel: "code" });
  area.setSelectionRange(place.start, place.end);
  area.focus({ preventScroll: true });
  scrollTo(place.start);
}

/** @returns {void} */
function takeInput() {
  const text = area.value;
  update({ typedAt: performance.now() });
  edit((work) => withText(work, state.file, text), `typing ${state.file}`);
}

/** @returns {void} */
export function startEditor() {
  area.addEventListener("input", takeInput);
  // Enter keeps the indentation. Tab is left alone, so that it still moves the focus.
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const line = area.value.slice(0, area.selectionStart).split("\n").at(-1) ?? "";
    // Unlike an assignment, this scrolls to the caret.
    if (document.execCommand("insertText", false, `\n${line.match(/^[ \t]*/)?.[0]}`)) event.preventDefault();
  });
  watch(() => [state.id, currentWork(), state.file, state.problem], show);
}
