// Keeps the address and the open scene in step, so that Back, Forward, a reload and a typed fragment all work.
import { LINK_PREFIX, readLink } from "./link.js";
import { addProject, FIRST_EXAMPLE, isOwn, openProject } from "./projects.js";
import { notify, state, update, watch } from "./store.js";
import { sameWork } from "./work.js";

/** @type {(id: string) => string} */
const fragmentOf = (id) => `#${encodeURIComponent(id).replaceAll("%2F", "/")}`;

/** @returns {string} */
function idInAddress() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

/**
 * Opens a scene in place of the one that the address names, with no new entry in the history.
 * @param {string} id
 */
export function redirect(id) {
  history.replaceState(null, "", fragmentOf(id));
  openProject(id);
}

/**
 * A link shows what it carries, and replaces nothing of the user's.
 * @param {string} digits
 * @returns {Promise<void>}
 */
async function openLink(digits) {
  update({ reading: state.reading + 1 });
  try {
    const { name, work } = await readLink(digits);
    const same = [...state.projects.values()].find((project) => isOwn(project.id) && sameWork(project.work, work));
    redirect(same?.id ?? addProject(name, work, null));
  } catch {
    redirect(state.id || FIRST_EXAMPLE);
    notify("The link cannot be read. It may have been cut short on its way.");
  }
  update({ reading: state.reading - 1 });
}

/** @returns {Promise<void>} */
async function follow() {
  const id = idInAddress();
  if (id.startsWith(LINK_PREFIX)) await openLink(id.slice(LINK_PREFIX.length));
  else redirect(id || FIRST_EXAMPLE);
}

/** @returns {Promise<void>} once a scene is chosen */
export async function startAddress() {
  await follow();
  addEventListener("hashchange", follow);
  watch(() => [state.id], () => {
    if (idInAddress() !== state.id) history.pushState(null, "", fragmentOf(state.id));
  });
}
