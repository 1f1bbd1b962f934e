// All of the page's state. Controls change it only through `update`, and views follow it only through `watch`.

/** @typedef {import("./work.js").Work} Work */

/**
 * A scene in the list, with its past.
 * @typedef {object} Project
 * @property {string} id an example's name, or "my/" and the name of one of the user's own
 * @property {string | null} subject the dropped file that it was made for
 * @property {Work} original what Reset returns to
 * @property {Work} work
 * @property {Work[]} undo oldest first
 * @property {Work[]} redo
 */

/** @typedef {{blob: Blob, caption: string, warning: string, times: [string, number][]}} Picture */
/** @typedef {{text: string, action?: {label: string, run: () => void}}} Notice */
/** @typedef {import("./daemon.js").ProblemDetails & {message: string, status?: number, work?: Work}} Problem */
/** @typedef {{work: Work, camera: import("./camera.js").Camera, draws: import("./draws.js").Draw[]}} Explained */

/** What belongs to the open scene, and starts afresh with the next. */
export function freshView() {
  return {
    /** The file in the editor. */
    file: "",
    /** The inspected material's path, as JSON; the first is shown if there is no such material. */
    material: "",
    drawLimit: /** @type {number | null} */ (null),
    /** While time plays, it stands here and not in the text. */
    playTime: /** @type {number | null} */ (null),
    /** The last good one. */
    picture: /** @type {Picture | null} */ (null),
    explained: /** @type {Explained | null} */ (null),
    /** The inspected material's shader, if it is source. */
    checked: /** @type {{name: string, description: import("./materials.js").Description} | null} */ (null),
    problem: /** @type {Problem | null} */ (null),
    notices: /** @type {Notice[]} */ ([]),
  };
}

const values = {
  ...freshView(),
  projects: /** @type {ReadonlyMap<string, Project>} */ (new Map()),
  /** The open scene's id. An example has no project until it has arrived. */
  id: "",
  examples: /** @type {string[] | null} */ (null),
  builtIns: /** @type {Map<string, import("./materials.js").Description> | null} */ (null),
  token: "",
  asksForToken: false,
  /** The lower panel; "code" is one only on a narrow screen. */
  panel: "code",
  /** When a key was last typed, by `performance.now()`. */
  typedAt: 0,
  /** Whether the picture, the draws or the inspector are behind the text. */
  busy: true,
  /** A request is out, and the daemon does not even answer a probe. */
  stalled: false,
  /** The number of drops and links that are being read. */
  reading: 0,
  /** Why work is not being kept, if it is not. */
  storageFault: "",
};

/** @type {Readonly<typeof values>} */
export const state = values;

/** @type {(() => void)[]} */
const watchers = [];
let notifying = false;
let changed = false;

/** @param {Partial<typeof values>} changes */
export function update(changes) {
  Object.assign(values, changes);
  changed = true;
  if (notifying) return;
  notifying = true;
  try {
    while (changed) {
      changed = false;
      for (const watcher of watchers) watcher();
    }
  } finally {
    notifying = false;
  }
}

/**
 * @param {unknown[]} a
 * @param {unknown[] | null} b
 * @returns {boolean}
 */
export function sameItems(a, b) {
  return a.length === b?.length && a.every((item, index) => item === b[index]);
}

/**
 * Calls the listener now, and whenever one of the selected values has changed.
 * @param {() => unknown[]} select
 * @param {() => void} listener
 */
export function watch(select, listener) {
  /** @type {unknown[] | null} */
  let last = null;
  const watcher = () => {
    const selected = select();
    if (sameItems(selected, last)) return;
    last = selected;
    listener();
  };
  watchers.push(watcher);
  watcher();
}

/** @returns {Project | undefined} */
export function currentProject() {
  return state.projects.get(state.id);
}

/** @returns {Work | undefined} */
export function currentWork() {
  return currentProject()?.work;
}

/**
 * @param {string} text
 * @param {Notice["action"]} [action]
 */
export function notify(text, action) {
  update({ notices: [...state.notices.filter((notice) => notice.text !== text), { text, action }] });
}
