// Bytes to text, and bounded unpacking.

/**
 * Reads text as editors save it. Source that is not Unicode differs only in its comments and labels.
 * @param {Blob} blob
 * @returns {Promise<string>} with the line ends that a text area gives
 */
export async function readText(blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  const text = decodeStrictly(bytes, marked ?? "utf-8") ?? decodeStrictly(bytes, "gb18030") ??
    new TextDecoder("windows-1252").decode(bytes);
  return text.replace(/\r\n?/g, "\n");
}

/**
 * @param {Uint8Array} bytes
 * @param {string} encoding
 * @returns {string | null} null unless they are valid in it
 */
export function decodeStrictly(bytes, encoding) {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

/**
 * @param {Blob} blob raw deflate
 * @param {number} maxBytes past which it throws
 * @returns {Promise<Blob>}
 */
export async function inflate(blob, maxBytes) {
  const reader = blob.stream().pipeThrough(new DecompressionStream("deflate-raw")).getReader();
  const chunks = [];
  for (let size = 0, chunk; (chunk = (await reader.read()).value);) {
    if ((size += chunk.length) > maxBytes) {
      await reader.cancel();
      throw new Error(`it unpacks to more than ${maxBytes} bytes`);
    }
    chunks.push(chunk);
  }
  return new Blob(chunks);
}
