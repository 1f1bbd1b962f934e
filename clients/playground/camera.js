// Moves the camera around the point that it looks at, and writes it into the scene's text.
import { isObject, parseObject, setValue } from "./json-text.js";
import { editScene } from "./projects.js";
import { currentWork, notify, state, watch } from "./store.js";

/** @typedef {{position: number[], look_at: number[], up?: number[], fov?: number, ortho_size?: number}} Camera */
/** @typedef {{yaw: number, pitch: number, zoom: number}} Move in radians; a zoom above 1 comes closer */

/** Straight above or below, the view would flip. */
const MAX_PITCH = Math.PI / 2 - 0.02;

/** @type {Partial<Move>[]} those that wait for the daemon to say where it framed the camera */
let waiting = [];

/** @type {(a: number[], b: number[], times: number) => number[]} */
const add = (a, b, times) => a.map((value, axis) => value + times * b[axis]);
/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: number[], b: number[]) => number[]} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: number[]) => number[]} */
const unit = (a) => a.map((value) => value / Math.hypot(...a));

/**
 * @param {Camera} camera
 * @param {Partial<Move>} move
 * @returns {Camera} with numbers rounded to what shows at its distance
 */
function moveCamera(camera, { yaw = 0, pitch = 0, zoom = 1 }) {
  const up = unit(camera.up ?? [0, 1, 0]);
  const offset = add(camera.position, camera.look_at, -1);
  const height = dot(unit(offset), up);
  const level = add(unit(offset), up, -height);
  const out = unit(Math.hypot(...level) > 1e-6 ? level : cross(Math.abs(up[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0], up));
  const turned = add(out.map((value) => value * Math.cos(yaw)), cross(up, out), Math.sin(yaw));
  const raised = Math.max(-MAX_PITCH, Math.min(MAX_PITCH, Math.atan2(height, Math.hypot(...level)) + pitch));
  const distance = Math.hypot(...offset) / (camera.ortho_size ? 1 : zoom);
  const position = add(add(camera.look_at, turned, distance * Math.cos(raised)), up, distance * Math.sin(raised));

  const digits = Math.max(0, Math.min(30, 4 - Math.floor(Math.log10(distance))));
  /** @type {(value: number) => number} */
  const round = (value) => Number(value.toFixed(digits));
  return {
    ...camera,
    position: position.map(round),
    look_at: camera.look_at.map(round),
    ortho_size: camera.ortho_size ? Number((camera.ortho_size / zoom).toPrecision(4)) : undefined,
  };
}

/** @type {(value: unknown) => boolean} */
const isPoint = (value) => Array.isArray(value) && value.length === 3 && value.every(Number.isFinite);

/**
 * @param {Record<string, any>} written the scene's camera
 * @returns {Camera | undefined} from the text if it says all, and otherwise as the daemon resolved it
 */
function cameraFrom(written) {
  const { position, look_at = [0, 0, 0], up = [0, 1, 0] } = written;
  if (!written.orbit && [position, look_at, up].every(isPoint)) return { ...written, position, look_at };
  if (!state.explained || state.explained.work !== currentWork()) return undefined;
  const { fov, up: found, ...rest } = state.explained.camera;
  const camera = {
    ...written, ...rest, orbit: undefined, pose: undefined, up: found?.join() === "0,1,0" ? undefined : found,
    fov: fov && !rest.ortho_size ? Number(fov.toPrecision(5)) : undefined,
  };
  return camera;
}

/** @returns {void} */
function applyMoves() {
  const scene = parseObject(currentWork()?.scene ?? "");
  const start = scene && waiting.length && cameraFrom(isObject(scene.camera) ? scene.camera : {});
  if (!start && scene && !state.problem) return;
  const moves = waiting;
  waiting = [];
  if (!start) return;
  if (scene.cameras) {
    notify('A scene with "cameras" cannot be orbited.');
    return;
  }
  const camera = moves.reduce(moveCamera, start);
  if (isPoint(camera.position)) editScene((text) => setValue(text, ["camera"], camera), "orbit");
}

/** @param {Partial<Move>} move */
export function orbit(move) {
  waiting.push(move);
  applyMoves();
}

/** @returns {void} */
export function startCamera() {
  watch(() => [state.id], () => (waiting = []));
  watch(() => [state.explained, state.problem], applyMoves);
}
