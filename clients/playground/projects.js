// Opening, adding and editing scenes. Every change to one comes through here, so every change can be undone.
import { currentProject, freshView, notify, state, update } from "./store.js";
import { SCENE, sameWork, sourcesOf, textOf, withFiles } from "./work.js";

/** @typedef {import("./store.js").Project} Project */
/** @typedef {import("./work.js").Work} Work */

export const FIRST_EXAMPLE = "hello";
const OWN = "my/";
const MAX_STEPS = 200;
/** Changes of one gesture that come closer than this are one step. */
const GESTURE_PAUSE_MS = 1000;

let lastEdit = { id: "", gesture: "", at: 0 };

/** @type {(id: string) => boolean} */
export const isOwn = (id) => id.startsWith(OWN);
/** @type {(id: string) => string} */
export const nameOf = (id) => (isOwn(id) ? id.slice(OWN.length) : id);

/**
 * @param {Project} project
 * @param {string} [file] to show in the editor, if the project is open
 */
export function putProject(project, file = state.file) {
  const shown = project.id !== state.id ? state.file : textOf(project.work, file) === undefined ? SCENE : file;
  update({ projects: new Map(state.projects).set(project.id, project), file: shown });
}

/** @param {string} id */
export function openProject(id) {
  if (id !== state.id) update({ ...freshView(), id });
}

/**
 * @param {string} name which gets a number if it is taken
 * @param {Work} work
 * @param {string | null} subject
 * @returns {string} its id
 */
export function addProject(name, work, subject) {
  let id = OWN + name;
  for (let number = 2; state.projects.has(id); number++) id = `${OWN}${name} (${number})`;
  putProject({ id, subject, original: work, work, undo: [], redo: [] });
  return id;
}

/** @returns {void} */
export function deleteProject() {
  const project = currentProject();
  if (!project) return;
  openProject(FIRST_EXAMPLE);
  update({ projects: new Map([...state.projects].filter(([id]) => id !== project.id)) });
  const run = () => {
    const id = addProject(nameOf(project.id), project.work, project.subject);
    putProject({ ...project, id });
    openProject(id);
  };
  notify(`${nameOf(project.id)} is deleted from this browser.`, { label: "Restore", run });
}

/**
 * @param {(work: Work) => Work} change of the open scene
 * @param {string} [gesture] names a run of changes, such as a drag, that is undone as one
 */
export function edit(change, gesture = "") {
  const project = currentProject();
  const work = project && change(project.work);
  if (!work || sameWork(work, project.work)) return;
  const at = performance.now();
  const continues = gesture && gesture === lastEdit.gesture && project.id === lastEdit.id &&
    at - lastEdit.at < GESTURE_PAUSE_MS;
  lastEdit = { id: project.id, gesture, at };
  putProject({ ...project, work, undo: continues ? project.undo : stepsAfter(project), redo: [] });
}

/**
 * @param {Project} project
 * @returns {Work[]} its undo steps, once its present work is one
 */
export function stepsAfter(project) {
  return [...project.undo, project.work].slice(-MAX_STEPS);
}

/**
 * @param {(text: string) => string} change of the open scene's own text
 * @param {string} [gesture]
 */
export function editScene(change, gesture) {
  edit((work) => ({ ...work, scene: change(work.scene) }), gesture);
}

/** Returns the texts to how they began. Models and textures that were added since then stay. */
export function reset() {
  const original = currentProject()?.original;
  if (!original) return;
  const added = (/** @type {Work} */ work) => [...work.files].filter(([, content]) => content instanceof Blob);
  edit((work) => (isOwn(state.id) ? withFiles(original, added(work)) : original));
}

/** @param {"undo" | "redo"} direction */
export function travel(direction) {
  const project = currentProject();
  const work = project?.[direction].at(-1);
  if (!project || !work) return;
  const opposite = direction === "undo" ? "redo" : "undo";
  const differing = [state.file, SCENE, ...sourcesOf(work).map(([name]) => name)]
    .find((file) => textOf(work, file) !== textOf(project.work, file));
  lastEdit.gesture = "";
  putProject({
    ...project, work, [direction]: project[direction].slice(0, -1), [opposite]: [...project[opposite], project.work],
  }, differing);
}
