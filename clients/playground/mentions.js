// Finds which files a scene, a model or a shader refers to, by looking for their names in its bytes. That needs no
// knowledge of any format, and a false match only sends a file too many.
import { kindOf } from "./file-kinds.js";
import { baseName, looseName } from "./work.js";

/** @typedef {import("./work.js").Content} Content */
/** @typedef {[string, Content]} NamedFile */

/** Of a larger file, only so much of each end is searched. */
const END_BYTES = 16 << 20;

/**
 * @param {Content} content
 * @returns {Promise<string>}
 */
async function searchable(content) {
  // Many writers of JSON escape all that is beyond ASCII.
  const unescaped = (/** @type {string} */ escape) => String.fromCharCode(parseInt(escape.slice(2), 16));
  if (typeof content === "string") return content.replace(/\\u[\da-f]{4}/gi, unescaped).normalize().toLowerCase();
  const parts = content.size <= 2 * END_BYTES ? [content] : [content.slice(0, END_BYTES), content.slice(-END_BYTES)];
  return searchable(await new Blob(parts).text());
}

/**
 * @param {string} text
 * @param {string} word
 * @returns {boolean} whether it has the word other than as the end of a longer name
 */
function hasWord(text, word) {
  for (let at = -1; (at = text.indexOf(word, at + 1)) >= 0;) if (!/[\w-]/.test(text[at - 1] ?? "")) return true;
  return false;
}

/**
 * A shader is also known by the name that it declares, which Fallback and UsePass give.
 * @param {NamedFile} file
 * @returns {string[]}
 */
function spellings([name, content]) {
  const declared = typeof content === "string" && content.match(/^\s*Shader\s*"([^"\n]+)"/im)?.[1].toLowerCase();
  const borrowed = declared ? [`fallback "${declared}"`, `usepass "${declared}/`] : [];
  return [looseName(name), encodeURIComponent(baseName(name)).toLowerCase(), ...borrowed];
}

/**
 * @param {Content[]} roots
 * @param {NamedFile[]} candidates
 * @returns {Promise<NamedFile[]>} those that the roots mention, directly or through another
 */
export async function mentionedBy(roots, candidates) {
  const unread = [...roots];
  const left = new Set(candidates);
  for (let content; left.size && (content = unread.pop()) !== undefined;) {
    const text = await searchable(content);
    for (const file of left) {
      if (content === file[1] || !spellings(file).some((word) => hasWord(text, word))) continue;
      left.delete(file);
      if (mayMention(file[0])) unread.push(file[1]);
    }
  }
  return candidates.filter((file) => !left.has(file));
}

/** @type {(name: string) => boolean} */
export const mayMention = (name) => ["model", "shader", "include"].includes(kindOf(name)) || /\.mtl$/i.test(name);
