// Finds and changes values in JSON text, leaving the rest of it as its author laid it out.

/** @typedef {{start: number, end: number}} Span */
/** @typedef {Span & {key: Span | null, members: Map<string, Place>}} Place */

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:{}[\]"]+/g;

/** @type {{text: string, value: any}} several views ask about one text */
let parsed = { text: "", value: null };

/** @type {(value: unknown) => value is Record<string, any>} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * @param {string} text
 * @returns {Readonly<Record<string, any>> | null} null unless the text is a JSON object
 */
export function parseObject(text) {
  try {
    if (text !== parsed.text) parsed = { text, value: JSON.parse(text) };
    return isObject(parsed.value) ? parsed.value : null;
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
 * JSON on one line, spaced as people write it.
 * @param {unknown} value
 * @returns {string}
 */
export function inline(value) {
  return JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
}

/**
 * @param {string} text valid JSON
 * @param {string[]} path
 * @returns {string} without that member of an object
 */
export function removeValue(text, path) {
  const { place: parent, rest } = follow(text, path.slice(0, -1));
  const member = rest.length ? undefined : parent.members.get(path.at(-1) ?? "");
  if (!member?.key) return text;
  const members = [...parent.members.values()];
  const [before, after] = [-1, 1].map((side) => members[members.indexOf(member) + side]);
  if (after?.key) return text.slice(0, member.key.start) + text.slice(after.key.start);
  return before ? text.slice(0, before.end) + text.slice(member.end)
    : text.slice(0, parent.start + 1) + text.slice(parent.end - 1);
}

/**
 * Sets the value at a path, making the objects on the way to it. A new member is laid out like the one before it.
 * @param {string} text valid JSON
 * @param {string[]} path
 * @param {unknown} value or undefined, to remove it
 * @returns {string}
 */
export function setValue(text, path, value) {
  if (value === undefined) return removeValue(text, path);
  const { place, rest } = follow(text, path);
  const written = inline(rest.reduceRight((inner, name) => ({ [name]: inner }), value));
  const last = [...place.members.values()].at(-1);
  if (!rest.length || !last?.key) return text.slice(0, place.start) + written + text.slice(place.end);
  const before = text.slice(0, last.key.start);
  const gap = before.slice(before.trimEnd().length) || " ";
  return `${text.slice(0, last.end)},${gap}${written.slice(1, -1)}${text.slice(last.end)}`;
}
