// What a file is for, going by its name.

/** @typedef {"json" | "model" | "shader" | "include" | "texture" | "panorama" | "side" | "other"} Kind */

/** @type {[Kind, RegExp][]} */
const KINDS = [
  ["json", /\.json$/i],
  ["model", /\.(glb|gltf|vrm|obj|stl|ply|off|fbx|dae|3mf)(\.gz)?$/i],
  ["shader", /\.shader$/i],
  ["include", /\.(cginc|hlsl|hlsli|cg|inc|h)$/i],
  ["texture", /\.(png|jpe?g|webp|tga|bmp|tiff?|gif|dds|psd)$/i],
  ["panorama", /\.hdr$/i],
  ["side", /\.(mtl|bin|ktx2)$/i],
];

/** @type {[RegExp, string][]} */
const ADVICE = [
  [/\.blend\d?$/i, "it is Blender's own format. Export it as glTF (File, Export, glTF 2.0)"],
  [/\.(max|c4d|m[ab]|ztl|skp|3ds|3dm|usd[acz]?|abc|ste?p|ige?s|sldprt|f3d|dwg|dxf)$/i,
    "rasterd does not read this format. Export it as glTF, FBX, OBJ or STL"],
  [/\.(rar|7z|tar|tgz|gz|unitypackage)$/i, "of archives, only ZIP is read. Unpack it first"],
  [/\.json$/i, 'it is no scene, since it has no "objects"'],
];

/**
 * @param {string} name
 * @returns {Kind}
 */
export function kindOf(name) {
  return KINDS.find(([, pattern]) => pattern.test(name))?.[0] ?? "other";
}

/**
 * @param {string} name
 * @returns {string} why such a file is of no use
 */
export function whyUnused(name) {
  return ADVICE.find(([pattern]) => pattern.test(name))?.[1] ?? "it is no scene, model, shader or texture";
}
