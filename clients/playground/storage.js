// Keeps every edited or dropped scene in IndexedDB as it changes, and in step among the browser's tabs.
// A scene's record holds its texts; models and textures are stored once, apart, under random keys.
import { isOwn, putProject, stepsAfter } from "./projects.js";
import { state, update, watch } from "./store.js";
import { sameWork, sourcesOf } from "./work.js";

/** @typedef {import("./store.js").Project} Project */
/** @typedef {import("./work.js").Work} Work */
/** @typedef {{scene: string, files: [string, string | {key: string}][]}} StoredWork */
/** @typedef {{id: string, subject: string | null, works: StoredWork[]}} Stored the original, the steps, the work */

const STORES = ["scenes", "blobs"];
/** A record is rewritten at every key, so only so much text of its undo steps is kept. */
const MAX_STEP_CHARACTERS = 200_000;

const channel = new BroadcastChannel("rasterd-scenes");
/** @type {WeakMap<Blob, string>} */
const keys = new WeakMap();
/** @type {Map<string, WeakRef<Blob>>} so that a blob which is read twice is one object */
const known = new Map();
/** @type {Map<string, {project: Project, keys: Set<string>}>} what the database has */
const saved = new Map();
/** @type {Set<string>} the scenes that it refused */
const unsaved = new Set();
let writes = 0;
let blobWrites = 0;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {(blob: Blob, key: string) => string} */
function remember(blob, key) {
  keys.set(blob, key);
  known.set(key, new WeakRef(blob));
  return key;
}

/** @type {(record: Stored) => Set<string>} */
const keysOf = ({ works }) => new Set(works.flatMap(({ files }) => files)
  .flatMap(([, content]) => (typeof content === "string" ? [] : content.key)));

/**
 * @param {Project} project
 * @returns {Stored}
 */
function pack({ id, subject, original, undo, work }) {
  let room = MAX_STEP_CHARACTERS;
  const fits = (/** @type {Work} */ step) =>
    (room -= sourcesOf(step).reduce((sum, [, text]) => sum + text.length, step.scene.length)) > 0;
  const steps = [...undo].reverse().filter((step, age) => fits(step) || age === 0).reverse();
  /** @type {(blob: Blob) => string} */
  const keyOf = (blob) => keys.get(blob) ?? remember(blob, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  /** @type {(each: Work) => StoredWork} */
  const packWork = ({ scene, files }) => ({
    scene,
    files: [...files].map(([name, content]) => [name, typeof content === "string" ? content : { key: keyOf(content) }]),
  });
  return { id, subject, works: [original, ...steps, work].map(packWork) };
}

/**
 * @param {Stored} record
 * @param {IDBObjectStore} store of the blobs
 * @returns {Promise<Project>}
 */
async function unpack(record, store) {
  /** @type {Map<string, Blob>} */
  const blobs = new Map();
  for (const key of keysOf(record)) {
    const blob = known.get(key)?.deref() ?? await result(store.get(key)) ?? new Blob();
    blobs.set(remember(blob, key), blob);
  }
  const [original, ...undo] = record.works.map(({ scene, files }) => ({
    scene,
    files: new Map(files.map(([name, content]) =>
      [name, typeof content === "string" ? content : /** @type {Blob} */ (blobs.get(content.key))])),
  }));
  return { id: record.id, subject: record.subject, original, work: undo.pop() ?? original, undo, redo: [] };
}

/** @param {unknown} error */
function reportFault(error) {
  const cause = error instanceof Error ? error.message || error.name : "no reason given";
  update({ storageFault: `This browser is not keeping your work (${cause}). Save your files, or copy a link.` });
}

/**
 * @param {IDBDatabase} database
 * @param {Project} project
 */
function save(database, project) {
  const record = pack(project);
  const present = unsaved.has(project.id) ? undefined : saved.get(project.id)?.keys;
  const needed = keysOf(record);
  const missing = [...needed].filter((key) => !present?.has(key));
  saved.set(project.id, { project, keys: needed });
  const transaction = database.transaction(STORES, "readwrite");
  for (const key of missing) transaction.objectStore("blobs").put(known.get(key)?.deref(), key);
  transaction.objectStore("scenes").put(record);
  writes++;
  blobWrites += missing.length;
  transaction.oncomplete = () => {
    blobWrites -= missing.length;
    if (!present && unsaved.delete(project.id) && !unsaved.size) update({ storageFault: "" });
    channel.postMessage(project.id);
  };
  transaction.onabort = () => {
    blobWrites -= missing.length;
    unsaved.add(project.id);
    reportFault(transaction.error);
  };
  // Committed at once, it outlives a reload that follows the last key.
  transaction.commit();
}

/** @param {IDBDatabase} database */
function saveChanges(database) {
  for (const project of state.projects.values()) {
    const touched = isOwn(project.id) || project.undo.length || saved.has(project.id);
    if (touched && saved.get(project.id)?.project !== project) save(database, project);
  }
  for (const id of [...saved.keys()].filter((each) => !state.projects.has(each))) {
    saved.delete(id);
    database.transaction("scenes", "readwrite").objectStore("scenes").delete(id);
  }
}

/**
 * Another tab's change arrives as a step, so that what this tab had can still be had.
 * @param {IDBDatabase} database
 * @param {string} id
 * @returns {Promise<void>}
 */
async function adopt(database, id) {
  const writesBefore = writes;
  const transaction = database.transaction(STORES);
  const record = await result(transaction.objectStore("scenes").get(id));
  if (!record) return;
  const theirs = await unpack(record, transaction.objectStore("blobs"));
  const ours = state.projects.get(id);
  if (writes !== writesBefore) return adopt(database, id);
  if (ours && sameWork(ours.work, theirs.work)) return;
  const project = ours ? { ...theirs, undo: stepsAfter(ours) } : theirs;
  saved.set(id, { project, keys: keysOf(record) });
  putProject(project);
}

/**
 * Also deletes the blobs that no scene names any more.
 * @param {IDBDatabase} database
 * @returns {Promise<void>}
 */
async function load(database) {
  const transaction = database.transaction(STORES, "readwrite");
  const blobs = transaction.objectStore("blobs");
  for (const record of await result(transaction.objectStore("scenes").getAll())) {
    saved.set(record.id, { project: await unpack(record, blobs), keys: keysOf(record) });
  }
  for (const key of await result(blobs.getAllKeys())) if (!known.has(`${key}`)) blobs.delete(key);
  update({ projects: new Map([...saved].map(([id, { project }]) => [id, project])) });
}

/** @returns {Promise<void>} once the stored scenes are in the list */
export async function startStorage() {
  addEventListener("beforeunload", (event) => {
    const hasWork = [...state.projects.values()].some(({ id, undo }) => isOwn(id) || undo.length);
    if (blobWrites || (state.storageFault && hasWork)) event.preventDefault();
  });
  try {
    const request = indexedDB.open("rasterd", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("scenes", { keyPath: "id" });
      request.result.createObjectStore("blobs");
    };
    const database = await result(request);
    await load(database);
    channel.onmessage = ({ data }) => adopt(database, data).catch(reportFault);
    watch(() => [state.projects], () => {
      try {
        saveChanges(database);
      } catch (error) {
        reportFault(error);
      }
    });
  } catch (error) {
    reportFault(error);
  }
}
