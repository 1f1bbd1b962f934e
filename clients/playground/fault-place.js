// Finds the file and the text that a refusal is about.
import { parseObject, spanOfPointer } from "./json-text.js";
import { currentWork, state } from "./store.js";
import { findFile, SCENE, textOf } from "./work.js";

/** @typedef {import("./json-text.js").Span} Span */
/** @typedef {Span & {file: string, line: number}} FaultPlace within one line */

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\w+|\S/gu;

/**
 * @param {string} text
 * @param {number} line from 1
 * @param {number} column from 1, in code points
 * @returns {Span} the token there, or the line's last
 */
function spanOfPosition(text, line, column) {
  const lines = text.split("\n", line);
  const own = lines.pop() ?? "";
  const start = lines.reduce((sum, before) => sum + before.length + 1, 0);
  const at = [...own].slice(0, column - 1).join("").length;
  let span = { start, end: start };
  for (const match of own.matchAll(TOKEN)) {
    span = { start: start + match.index, end: start + match.index + match[0].length };
    if (span.end > start + at) break;
  }
  return span;
}

/** @returns {FaultPlace | null} null too once that file has been edited */
export function faultPlace() {
  const { work, code, file: named, line, column = 1, pointer } = state.problem ?? {};
  const present = currentWork();
  if (!work || !present) return null;
  const source = named && findFile(work, named);
  const file = source && line ? source : SCENE;
  const text = textOf(work, file);
  if (text === undefined || text !== textOf(present, file)) return null;
  const span = line && (file !== SCENE || code === "not_json") ? spanOfPosition(text, line, column)
    : pointer && parseObject(text) && spanOfPointer(text, pointer);
  if (!span) return null;
  const [marked] = text.slice(span.start, span.end).split("\n", 1);
  const { start } = span;
  return { file, line: text.slice(0, start).split("\n").length, start, end: start + marked.length };
}
