// Turns what is dropped or picked (files, folders and ZIPs) into files with their paths. Each is copied, since a
// browser can no longer read a file that has changed on disk.
import { readText } from "./bytes.js";
import { kindOf } from "./file-kinds.js";
import { zipEntries } from "./zip.js";

/** @typedef {import("./work.js").Content} Content */
/** @typedef {{name: string, size: number, read: () => Promise<Blob>}} Entry */
/** @typedef {File | FileSystemEntry} Dropped */

/** The daemon's defaults for a request. */
const MAX_FILES = 1000;
const MAX_MIB = 256;
const CLUTTER = /(^|\/)(\.[^./][^/]*|__MACOSX|Thumbs\.db|desktop\.ini)(\/|$)|\.meta$/i;

/** @type {(error: unknown) => string} */
const reasonOf = (error) => (error instanceof Error ? error.message.replace(/\.$/, "") : `${error}`);

/**
 * This must be called during the event, after which the browser withholds the items.
 * @param {DataTransfer} transfer
 * @returns {Dropped[]}
 */
export function droppedIn(transfer) {
  return [...transfer.items].flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? entry : item.getAsFile() ?? [];
  });
}

/**
 * @param {Dropped} item
 * @param {string} folder
 * @returns {AsyncGenerator<Entry>}
 */
async function* entriesOf(item, folder) {
  const name = (item instanceof File && !folder && item.webkitRelativePath) || folder + item.name;
  if (name !== item.name && CLUTTER.test(name.slice(name.indexOf("/")))) return;
  if (item instanceof File) {
    if (!/\.zip$/i.test(name)) yield { name, size: item.size, read: async () => item };
    else yield* (await zipEntries(item)).filter((entry) => !CLUTTER.test(entry.name));
  } else if (item.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (item);
    yield* entriesOf(await new Promise((resolve, reject) => file.file(resolve, reject)), folder);
  } else {
    const reader = /** @type {FileSystemDirectoryEntry} */ (item).createReader();
    /** @type {() => Promise<FileSystemEntry[]>} */
    const nextBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let batch; (batch = await nextBatch()).length;) {
      for (const child of batch.sort((a, b) => a.name.localeCompare(b.name))) yield* entriesOf(child, `${name}/`);
    }
  }
}

/**
 * @param {Entry[]} entries
 * @returns {number} the length of the folders that all their names begin with
 */
function sharedFolderLength(entries) {
  let shared = "";
  for (const folder of entries[0]?.name.split("/").slice(0, -1) ?? []) {
    if (!entries.every(({ name }) => name.startsWith(`${shared}${folder}/`))) break;
    shared += `${folder}/`;
  }
  return shared.length;
}

/**
 * @param {Dropped[]} items
 * @param {(complaint: string) => void} complain
 * @returns {Promise<Map<string, Content>>} JSON, shaders and includes as text
 */
export async function readDropped(items, complain) {
  /** @type {Entry[]} */
  const entries = [];
  let failed = false;
  for (const item of items) {
    try {
      for await (const entry of entriesOf(item, "")) if (entries.push(entry) > MAX_FILES) break;
    } catch (error) {
      failed = true;
      complain(`${item.name} cannot be read: ${reasonOf(error)}.`);
    }
  }
  if (!entries.length && !failed) complain("There are no files in what was dropped.");
  const bytes = entries.reduce((sum, { name, size }) => sum + (kindOf(name) === "other" ? 0 : size), 0);
  if (entries.length > MAX_FILES || bytes > MAX_MIB << 20) {
    complain(`Nothing was opened: a drop may hold ${MAX_FILES} files and ${MAX_MIB} MiB.`);
    return new Map();
  }
  const shared = sharedFolderLength(entries);
  let room = (MAX_MIB << 20) - bytes;
  /** @type {Map<string, Content>} */
  const files = new Map();
  for (const entry of entries) {
    const name = entry.name.slice(shared);
    const kind = kindOf(name);
    try {
      if (kind === "other" && (room -= entry.size) < 0) throw new Error(`a drop may hold ${MAX_MIB} MiB`);
      const blob = await entry.read();
      const isText = ["json", "shader", "include"].includes(kind);
      files.set(name, isText ? await readText(blob) : new Blob([await blob.arrayBuffer()]));
    } catch (error) {
      complain(`${name} cannot be read: ${reasonOf(error)}.`);
    }
  }
  return files;
}
