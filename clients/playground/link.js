// A scene's texts as a link's fragment, which browsers send to no server: JSON, deflated, in URL-safe base 64.
import { inflate } from "./bytes.js";
import { sourcesOf } from "./work.js";

/** @typedef {import("./work.js").Work} Work */

export const LINK_PREFIX = "link/";
const MAX_BYTES = 16 << 20;

/**
 * @param {string} name
 * @param {Work} work whose models and textures are left out
 * @returns {Promise<string>}
 */
export async function linkTo(name, work) {
  const json = new Blob([JSON.stringify({ name, scene: work.scene, sources: sourcesOf(work) })]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer();
  const digits = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const safe = digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(`#${LINK_PREFIX}${safe}`, location.href).href;
}

/**
 * @param {string} digits what follows the prefix
 * @returns {Promise<{name: string, work: Work}>}
 */
export async function readLink(digits) {
  const packed = Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  const { name, scene, sources } = JSON.parse(await (await inflate(new Blob([packed]), MAX_BYTES)).text());
  const files = new Map(sources);
  if (![name, scene, ...files.keys(), ...files.values()].every((text) => typeof text === "string") || files.has("")) {
    throw new Error("it holds no scene");
  }
  return { name: name.slice(0, 100).replace(/\p{Cs}/gu, "") || "link", work: { scene, files } };
}
