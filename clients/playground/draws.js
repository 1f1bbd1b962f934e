// Puts /v1/explain's draws into words.

/**
 * @typedef {object} Draw
 * @property {string | null} object
 * @property {string | null} material
 * @property {string} shader
 * @property {number} queue
 * @property {number | null} distance null for the skybox
 * @property {number | null} pass null for a grab that the shader does not list
 * @property {string} [pass_name]
 * @property {string} light_mode
 * @property {Record<string, any> | null} state
 * @property {string[]} keywords
 * @property {string | null} light
 * @property {string[]} vertex_lights
 * @property {string[]} sh_lights
 */

const LAST_OPAQUE_QUEUE = 2500;
/** @type {[string, number][]} */
const QUEUE_NAMES = [
  ["Overlay", 4000], ["Transparent", 3000], ["AlphaTest", 2450], ["Geometry", 2000], ["Background", 1000],
];
/** @type {Record<string, string | undefined>} the steps of a path that come before its forward passes */
const PATH_STEPS = { Deferred: "G-buffer", PrepassBase: "Prepass, normals", PrepassFinal: "Prepass, colour" };

/**
 * @param {number} queue
 * @returns {string} such as "Transparent+1"
 */
function queueName(queue) {
  const [name, base] = QUEUE_NAMES.reduce((a, b) => (Math.abs(b[1] - queue) < Math.abs(a[1] - queue) ? b : a));
  return queue === base ? name : `${name}${queue > base ? "+" : ""}${queue - base}`;
}

/** @type {(distance: number) => string} */
const distanceText = (distance) => (distance >= 1 || !distance ? distance.toFixed(1) : distance.toPrecision(2));

/**
 * @param {Draw} draw
 * @param {Draw | undefined} previous
 * @returns {string} why it comes where it does
 */
export function reasonFor(draw, previous) {
  if (draw.distance === null) return "The skybox, after the opaque queues";
  const step = PATH_STEPS[draw.light_mode];
  const order = draw.queue > LAST_OPAQUE_QUEUE ? "far to near" : "near to far";
  const place = `${step ? `${step}: ` : ""}${queueName(draw.queue)}, ${order}, ${distanceText(draw.distance)} away`;
  const tied = previous?.queue === draw.queue && previous.distance === draw.distance &&
    PATH_STEPS[previous.light_mode] === step;
  if (!tied) return place;
  const sameObject = previous.object === draw.object && previous.material === draw.material;
  if (sameObject && draw.light_mode === "ForwardAdd") return `${place}; one more light`;
  const continues = sameObject && (draw.pass ?? 0) > (previous.pass ?? -1);
  return `${place}; ${continues ? "its next pass" : "a tie, in the scene's order"}`;
}

/**
 * @param {Draw} draw
 * @returns {string}
 */
export function passText({ shader, pass, pass_name, light_mode }) {
  const named = pass_name ? ` "${pass_name}"` : "";
  return [shader, pass !== null && `pass ${pass}${named}`, light_mode].filter(Boolean).join(" · ");
}

/**
 * @param {Draw} draw
 * @returns {string}
 */
export function lightText({ light, vertex_lights, sh_lights }) {
  return [
    light !== null && `lit by ${light}`,
    vertex_lights.length && `per vertex ${vertex_lights.join(", ")}`,
    sh_lights.length && `harmonics ${sh_lights.join(", ")}`,
  ].filter(Boolean).join("; ");
}

/**
 * @param {Draw} draw
 * @returns {string} in ShaderLab's words, with the rarer commands only where they are used
 */
export function stateText({ state }) {
  if (!state) return "Copies the frame so far";
  const { blend, blend_op, zwrite, ztest, cull, color_mask, offset, stencil, alpha_to_mask } = state;
  return [
    `Blend ${[...new Set(blend.split(", "))].join(", ")}`,
    blend_op !== "Add" && `BlendOp ${blend_op}`,
    `ZWrite ${zwrite ? "On" : "Off"}`,
    `ZTest ${ztest}`,
    `Cull ${cull}`,
    color_mask !== "RGBA" && `ColorMask ${color_mask}`,
    offset && `Offset ${offset.join(", ")}`,
    stencil && `Stencil ${Object.entries(stencil).map((entry) => entry.join(" ")).join(", ")}`,
    alpha_to_mask && "AlphaToMask On",
  ].filter(Boolean).join(" · ");
}
