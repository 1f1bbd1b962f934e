// Turns drags, the wheel and keys into camera moves around the point that the camera looks at.

/** @typedef {{position: number[], look_at: number[], up?: number[], fov?: number, ortho_size?: number}} Camera */
/** @typedef {{yaw: number, pitch: number, zoom: number}} Move in radians; a zoom above 1 comes closer */

const RADIANS_PER_PIXEL = 0.008;
const KEY_TURN = Math.PI / 18;
const KEY_ZOOM = 1.15;
/** Straight above or below, the view would flip. */
const MAX_PITCH = Math.PI / 2 - 0.02;

/** @type {Record<string, Partial<Move>>} */
const KEYS = {
  ArrowLeft: { yaw: KEY_TURN },
  ArrowRight: { yaw: -KEY_TURN },
  ArrowUp: { pitch: -KEY_TURN },
  ArrowDown: { pitch: KEY_TURN },
  "+": { zoom: KEY_ZOOM },
  "=": { zoom: KEY_ZOOM },
  "-": { zoom: 1 / KEY_ZOOM },
};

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
export function moveCamera(camera, { yaw = 0, pitch = 0, zoom = 1 }) {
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

/**
 * @param {HTMLElement} stage
 * @param {(move: Partial<Move>) => void} listener
 */
export function onOrbit(stage, listener) {
  let last = { x: 0, y: 0 };
  stage.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    last = event;
  });
  stage.addEventListener("pointermove", (event) => {
    if (!event.isPrimary || !stage.hasPointerCapture(event.pointerId)) return;
    listener({ yaw: (last.x - event.x) * RADIANS_PER_PIXEL, pitch: (event.y - last.y) * RADIANS_PER_PIXEL });
    last = event;
  });
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    listener({ zoom: KEY_ZOOM ** (-pixels / 100) });
  }, { passive: false });
  stage.addEventListener("keydown", (event) => {
    if (!(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    listener(KEYS[event.key]);
  });
}
