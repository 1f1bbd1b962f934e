// Splits lines of JSON, ShaderLab and HLSL into coloured pieces.

/** @typedef {[string, string]} Piece a CSS class or "", and its text */
/** @typedef {(line: string, inComment: boolean) => {pieces: Piece[], inComment: boolean}} Highlighter */

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?`;
const JSON_TOKEN = new RegExp(String.raw`(${STRING})(?=(\s*:)?)|-?\d[\d.eE+-]*|\b(?:true|false|null)\b`, "g");
const SHADER_TOKEN = new RegExp(
  String.raw`\/\/.*|\/\*.*?(?:\*\/|$)|${STRING}|#\s*\w+|\b2D\b|\.?\b\d[\w.]*|[A-Za-z_]\w*`, "g");

/** @type {(words: string, flags?: string) => RegExp} */
const anyOf = (words, flags) => new RegExp(`^(?:${words.trim().split(/\s+/).join("|")})$`, flags);

/** @type {[string, RegExp][]} the first that matches a token gives its class */
const SHADER_CLASSES = [
  ["comment", /^\/[/*]/],
  ["string", /^"/],
  ["directive", /^#|^(?:(?:CG|HLSL)(?:PROGRAM|INCLUDE)|END(?:CG|HLSL))$/],
  ["type", anyOf(`(?:float|half|fixed|u?int|bool|double)(?:[1-4](?:x[1-4])?)? void sampler(?:2D|3D|CUBE)?(?:_\\w+)?
    Texture(?:2D|Cube) SamplerState Color Vector Range Float Int Integer 2D Cube CUBE`)],
  ["literal", /^\.?\d|^(?:true|false|On|Off)$/],
  ["key", anyOf(`Shader Properties Sub[sS]hader Category Pass GrabPass UsePass Fall[bB]ack CustomEditor Name Tags LOD
    Cull ZWrite ZTest Blend BlendOp ColorMask Offset Stencil AlphaToMask AlphaTest Lighting Material SetTexture Fog
    if else for while do switch case default break continue return discard struct cbuffer typedef
    uniform static const inline in out inout nointerpolation`)],
];

/**
 * @param {string} line
 * @param {RegExp} pattern
 * @param {(match: RegExpExecArray) => string} classOf
 * @returns {Piece[]}
 */
function split(line, pattern, classOf) {
  /** @type {Piece[]} */
  const pieces = [];
  let done = 0;
  for (const match of line.matchAll(pattern)) {
    const className = classOf(match);
    if (!className) continue;
    pieces.push(["", line.slice(done, match.index)], [className, match[0]]);
    done = match.index + match[0].length;
  }
  return [...pieces, ["", line.slice(done)]];
}

/** @type {Highlighter} */
export const highlightNothing = (line) => ({ pieces: [["", line]], inComment: false });

/** @type {Highlighter} */
export function highlightJson(line) {
  const pieces = split(line, JSON_TOKEN, ([, string, colon]) => (colon ? "key" : string ? "string" : "literal"));
  return { pieces, inComment: false };
}

/** @type {Highlighter} */
export function highlightShader(line, inComment) {
  const end = inComment ? line.indexOf("*/") + 2 : 0;
  if (end === 1) return { pieces: [["comment", line]], inComment };
  const pieces = split(line.slice(end), SHADER_TOKEN,
    ([token]) => SHADER_CLASSES.find(([, pattern]) => pattern.test(token))?.[0] ?? "");
  const last = pieces.at(-2)?.[1] ?? "";
  const opens = last.startsWith("/*") && !last.slice(2).endsWith("*/");
  return { pieces: [["comment", line.slice(0, end)], ...pieces], inComment: opens };
}
