// Reads a ZIP as a folder, so that its scene and shaders can be edited like any others.
import { decodeStrictly, inflate } from "./bytes.js";

/** @typedef {import("./dropped.js").Entry} Entry */

const CP437 = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐" +
  "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
const END = 0x06054b50, ZIP64_LOCATOR = 0x07064b50, DIRECTORY_ENTRY = 0x02014b50, LOCAL_HEADER = 0x04034b50;
const END_BYTES = 22, MAX_COMMENT_BYTES = 0xffff, IN_ZIP64 = 0xffffffff;
const STORED = 0, DEFLATED = 8;

/** @type {(zip: Blob, start: number, size: number) => Promise<DataView>} */
const view = async (zip, start, size) => new DataView(await zip.slice(start, start + size).arrayBuffer());
/** @type {(data: DataView, at: number) => number} */
const u16 = (data, at) => data.getUint16(at, true);
/** @type {(data: DataView, at: number) => number} */
const u32 = (data, at) => data.getUint32(at, true);
/** @type {(data: DataView, at: number) => number} */
const u64 = (data, at) => Number(data.getBigUint64(at, true));

/**
 * @param {Blob} zip
 * @returns {Promise<DataView>} its central directory
 */
async function directoryOf(zip) {
  const tail = await view(zip, Math.max(0, zip.size - END_BYTES - MAX_COMMENT_BYTES), zip.size);
  let end = tail.byteLength - END_BYTES;
  while (end >= 0 && u32(tail, end) !== END) end--;
  if (end < 0) throw new Error("it is cut short, or is no ZIP");
  if (end < 20 || u32(tail, end - 20) !== ZIP64_LOCATOR) return view(zip, u32(tail, end + 16), u32(tail, end + 12));
  const record = await view(zip, u64(tail, end - 12), 56);
  return view(zip, u64(record, 48), u64(record, 40));
}

/**
 * @param {DataView} directory
 * @param {number} at an entry
 * @returns {number[]} its size, its packed size and its header's offset
 */
function extentOf(directory, at) {
  let field = at + 46 + u16(directory, at + 28);
  const end = field + u16(directory, at + 30);
  while (field + 4 <= end && u16(directory, field) !== 1) field += 4 + u16(directory, field + 2);
  let wide = 0;
  return [24, 20, 42].map((offset) => u32(directory, at + offset))
    .map((value) => (value === IN_ZIP64 ? u64(directory, field + 4 + 8 * wide++) : value));
}

/**
 * @param {Blob} zip
 * @returns {Promise<Entry[]>} which unpack to no more than their stated sizes
 */
export async function zipEntries(zip) {
  const directory = await directoryOf(zip);
  /** @type {Entry[]} */
  const entries = [];
  for (let at = 0; at < directory.byteLength;) {
    if (u32(directory, at) !== DIRECTORY_ENTRY) throw new Error("its list of files is damaged");
    const bytes = new Uint8Array(directory.buffer, at + 46, u16(directory, at + 28));
    const name = decodeStrictly(bytes, "utf-8") ??
      Array.from(bytes, (byte) => CP437[byte - 128] ?? String.fromCharCode(byte)).join("");
    const [encrypted, method] = [u16(directory, at + 8) & 1, u16(directory, at + 10)];
    const [size, packedSize, offset] = extentOf(directory, at);
    const read = async () => {
      if (encrypted) throw new Error("it is encrypted");
      if (method !== STORED && method !== DEFLATED) throw new Error("its compression is not Deflate; unpack it first");
      const header = await view(zip, offset, 30);
      if (header.byteLength < 30 || u32(header, 0) !== LOCAL_HEADER) throw new Error("it is damaged");
      const start = offset + 30 + u16(header, 26) + u16(header, 28);
      return method === STORED ? zip.slice(start, start + size) : inflate(zip.slice(start, start + packedSize), size);
    };
    if (!/[/\\]$/.test(name)) entries.push({ name: name.replaceAll("\\", "/"), size, read });
    at += 46 + bytes.length + u16(directory, at + 30) + u16(directory, at + 32);
  }
  return entries;
}
