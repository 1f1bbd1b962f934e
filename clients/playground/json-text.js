// Finds and changes values in JSON text, leaving the rest of it as its author laid it out.

/** @typedef {{start: number, end: number}} Span */
/** @typedef {Span & {key: Span | null, members: Map<string, Place>}} Place */

const TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\]]|[^\s,:{}[\]"]+/g;

/**
 * @param {string} text
 * @returns {Record<string, any> | null} null unless the text is a JSON object
 */
export function parseObject(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}

/**
 * @param {string} text valid JSON
 * @returns {Place}
 */
function outline(text) {
  /** @type {Place[]} */
  const open = [];
  /** @type {Span | null} */
  let key = null;
  /** @type {Place} */
  let last = { start: 0, end: 0, key, members: new Map() };
  for (const match of text.matchAll(TOKEN)) {
    const span = { start: match.index, end: match.index + match[0].length };
    const parent = open.at(-1);
    if (parent && "}]".includes(match[0])) {
      last = Object.assign(parent, { end: span.end });
      open.pop();
    } else if (parent && text[parent.start] === "{" && !key) {
      key = span;
    } else {
      last = { ...span, key, members: new Map() };
      parent?.members.set(key ? JSON.parse(text.slice(key.start, key.end)) : `${parent.members.size}`, last);
      key = null;
      if ("{[".includes(match[0])) open.push(last);
    }
  }
  return last;
}

/**
 * Follows a path as far as it exists.
 * @param {string} text valid JSON
 * @param {string[]} path
 * @returns {{place: Place, rest: string[]}}
 */
function follow(text, path) {
  let place = outline(text);
  for (const [depth, name] of path.entries()) {
    const member = place.members.get(name);
    if (!member) return { place, rest: path.slice(depth) };
    place = member;
  }
  return { place, rest: [] };
}

/**
 * The member that an RFC 6901 pointer names, with its key; or the nearest one that holds it.
 * @param {string} text valid JSON
 * @param {string} pointer
 * @returns {Span}
 */
export function spanOfPointer(text, pointer) {
  const path = pointer.split("/").slice(1).map((name) => name.replaceAll("~1", "/").replaceAll("~0", "~"));
  const { place } = follow(text, path);
  return { start: place.key?.start ?? place.start, end: place.end };
}

/**
 * @param {string} text
 * @param {number} line from 1
 * @param {number} column from 1, in code points
 * @returns {Span}
 */
export function spanOfPosition(text, line, column) {
  const lines = text.split("\n").slice(0, line);
  const characters = [...(lines.pop() ?? "")].slice(0, column);
  const end = lines.reduce((sum, before) => sum + before.length + 1, 0) + characters.join("").length;
  return { start: end - (characters.at(-1)?.length ?? 0), end };
}

/**
 * JSON on one line, spaced as people write it.
 * @param {unknown} value
 * @returns {string}
 */
export function inline(value) {
  return JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
}

/**
 * Sets the value at a path, making the objects on the way to it.
 * @param {string} text valid JSON
 * @param {string[]} path
 * @param {unknown} value
 * @returns {string}
 */
export function setValue(text, path, value) {
  const { place, rest } = follow(text, path);
  const written = inline(rest.reduceRight((inner, name) => ({ [name]: inner }), value));
  const [first] = place.members.values();
  if (!rest.length || !first?.key) return text.slice(0, place.start) + written + text.slice(place.end);
  const gap = text.slice(place.start + 1, first.key.start) || " ";
  return `${text.slice(0, first.key.start)}${written.slice(1, -1)},${gap}${text.slice(first.key.start)}`;
}
