// A scene with its files. It is never changed in place, so that an undo step or a request can hold on to one.

/** @typedef {string | Blob} Content text is a shader or an include, and has a tab */
/** @typedef {{scene: string, files: ReadonlyMap<string, Content>}} Work */

/** Stands for the scene's own text where a file's name is expected. */
export const SCENE = "";

/**
 * @param {Work} work
 * @returns {[string, string][]} the names and texts of its shaders and includes
 */
export function sourcesOf(work) {
  return [...work.files].flatMap(([name, content]) => (typeof content === "string" ? [[name, content]] : []));
}

/**
 * @param {Work} work
 * @param {string} file
 * @returns {string | undefined}
 */
export function textOf(work, file) {
  const content = file === SCENE ? work.scene : work.files.get(file);
  return typeof content === "string" ? content : undefined;
}

/**
 * @param {Work} work
 * @param {Iterable<[string, Content]>} files
 * @returns {Work}
 */
export function withFiles(work, files) {
  return { ...work, files: new Map([...work.files, ...files]) };
}

/**
 * @param {Work} work
 * @param {string} file
 * @param {string} text
 * @returns {Work}
 */
export function withText(work, file, text) {
  return file === SCENE ? { ...work, scene: text } : withFiles(work, [[file, text]]);
}

/**
 * @param {Work} work
 * @param {string} file
 * @returns {Work}
 */
export function withoutFile(work, file) {
  return { ...work, files: new Map([...work.files].filter(([name]) => name !== file)) };
}

/**
 * @param {Work} a
 * @param {Work} b
 * @returns {boolean}
 */
export function sameWork(a, b) {
  return a.scene === b.scene && a.files.size === b.files.size &&
    [...a.files].every(([name, content]) => b.files.get(name) === content);
}

/**
 * @param {Content | undefined} a
 * @param {Content | undefined} b
 * @returns {Promise<boolean>}
 */
export async function sameContent(a, b) {
  if (!(a instanceof Blob && b instanceof Blob) || a === b) return a === b;
  if (a.size !== b.size) return false;
  const [left, right] = [new Uint8Array(await a.arrayBuffer()), new Uint8Array(await b.arrayBuffer())];
  return left.every((byte, index) => byte === right[index]);
}

/**
 * @param {string} path
 * @returns {string} without its folders
 */
export function baseName(path) {
  return path.split(/[/\\]/).at(-1) ?? "";
}

/**
 * @param {string} name
 * @returns {string} in the form in which the daemon compares the names of side files
 */
export function looseName(name) {
  return baseName(name).normalize().toLowerCase();
}

/**
 * @param {Work} work
 * @param {string} name as a scene or a message gives it
 * @returns {string | undefined} the file that it means
 */
export function findFile(work, name) {
  return work.files.has(name) ? name : [...work.files.keys()].find((file) => looseName(file) === looseName(name));
}
