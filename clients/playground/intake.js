// Decides what dropped files are for. Each ends up in a scene, or the user is told why not.
import { readDropped } from "./dropped.js";
import { kindOf, whyUnused } from "./file-kinds.js";
import { parseObject, setValue } from "./json-text.js";
import { inspectedMaterial, modelPaths, textureSlot } from "./materials.js";
import { mayMention, mentionedBy } from "./mentions.js";
import { addProject, edit, nameOf, openProject } from "./projects.js";
import { currentProject, currentWork, state, update } from "./store.js";
import { sceneForModel, sceneForShader } from "./templates.js";
import { baseName, findFile, looseName, sameContent, withFiles } from "./work.js";

/** @typedef {import("./mentions.js").NamedFile} NamedFile */
/** @typedef {import("./work.js").Work} Work */
/** @typedef {(remark: string) => void} Tell */

const MAX_NAMES = 4;

/** @type {Map<string, import("./work.js").Content>} side files so far, for a model or shader that comes later */
const earlier = new Map();
/** Drops are taken in their order. */
let lastDrop = Promise.resolve();

/** @type {(files: NamedFile[], ...kinds: string[]) => NamedFile[]} */
const ofKind = (files, ...kinds) => files.filter(([name]) => kinds.includes(kindOf(name)));
/** @type {(files: NamedFile[], others: NamedFile[]) => NamedFile[]} */
const without = (files, others) => files.filter(([name]) => !others.some(([other]) => other === name));
/** @type {(names: string[]) => string} */
const listOf = (names) => names.slice(0, MAX_NAMES).join(", ") +
  (names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "");
/** @type {(files: NamedFile[]) => string} */
const namesOf = (files) => listOf(files.map(([name]) => name));

/**
 * Text that names "objects" but does not parse is a scene with a mistake, which the editor should show.
 * @param {NamedFile} file
 * @returns {boolean}
 */
function isScene([name, text]) {
  if (kindOf(name) !== "json" || typeof text !== "string") return false;
  const scene = parseObject(text);
  if (!scene) return /"objects"\s*:/.test(text);
  return Array.isArray(scene.objects) && (!scene.objects.length ||
    scene.objects.some((object) => ["mesh", "model", "children"].some((key) => object?.[key])));
}

/** @type {(work: Work, files: NamedFile[]) => Promise<NamedFile[]>} */
const mentionedIn = (work, files) => mentionedBy(
  [work.scene, ...[...work.files].filter(([name]) => mayMention(name)).map(([, content]) => content)], files);
/** @type {(work: Work) => Promise<NamedFile[]>} what it lacks, and an earlier drop had */
const missedBy = (work) => mentionedIn(work, [...earlier].filter(([name]) => !findFile(work, name)));

/**
 * Finds the scene that was made for this very file before, with its edits, or else makes one.
 * @param {NamedFile} subject
 * @param {string} scene
 * @param {NamedFile[]} files
 * @returns {Promise<string>} its id
 */
async function projectFor([name, content], scene, files) {
  for (const project of [currentProject(), ...state.projects.values()]) {
    const first = kindOf(name) === "json" ? project?.original.scene : project?.original.files.get(name);
    if (project?.subject === name && await sameContent(first, content)) return project.id;
  }
  const work = { scene, files: new Map(files) };
  return addProject(baseName(name), withFiles(work, await missedBy(work)), name);
}

/**
 * Adds files to the open scene, each in place of the one that has its name. One that has not changed since the
 * scene was made keeps its edits.
 * @param {NamedFile[]} files
 * @param {(work: Work) => Work} [then] more to do in the same step
 * @returns {Promise<void>}
 */
async function attach(files, then = (work) => work) {
  const project = currentProject();
  if (!project) return;
  /** @type {NamedFile[]} */
  const changed = [];
  for (const [name, content] of files) {
    const own = (name.includes("/") ? name : findFile(project.work, name)) ?? name;
    const known = typeof content === "string" && project.work.files.has(own) ? project.original : project.work;
    if (!await sameContent(known.files.get(own), content)) changed.push([own, content]);
  }
  if (changed.length) changed.push(...await missedBy(withFiles(project.work, changed)));
  if (project.id === state.id) edit((work) => then(withFiles(work, changed)));
}

/**
 * Each subject gets a scene, with the files that it mentions. Those that none mentions go with the first.
 * @param {NamedFile[]} subjects scenes or models
 * @param {NamedFile[]} others
 * @param {Tell} tell
 * @returns {Promise<NamedFile[]>} the files that are left over
 */
async function openEach(subjects, others, tell) {
  /** @type {NamedFile[][]} */
  const shares = [];
  for (const [, content] of subjects) shares.push(await mentionedBy([content], others));
  const left = without(others, shares.flat());
  // The daemon finds side files more leniently than a search for their names does.
  const unsure = ofKind(left, "texture", "side");
  shares[0].push(...unsure);
  const ids = [];
  for (const [index, subject] of subjects.entries()) {
    const [name, content] = subject;
    const folder = typeof content === "string" ? name.slice(0, name.lastIndexOf("/") + 1) : "";
    /** @type {NamedFile[]} */
    const files = shares[index].map(([own, file]) => [own.startsWith(folder) ? own.slice(folder.length) : own, file]);
    shares[index] = files;
    ids.push(typeof content === "string" ? await projectFor(subject, content, files)
      : await projectFor(subject, sceneForModel(name), [subject, ...files]));
  }
  openProject(ids[0]);
  await attach(shares[0]);
  if (ids.length > 1) tell(`Also opened, in the list of scenes: ${listOf(ids.slice(1).map(nameOf))}.`);
  return without(left, unsure);
}

/** @param {string | undefined} name of a shader or an include */
function showTab(name) {
  const work = currentWork();
  const file = work && name && findFile(work, name);
  if (file) update({ file });
}

/**
 * Shows a shader on the open scene's models, or else on a ball.
 * @param {NamedFile} shader
 * @param {NamedFile[]} others
 * @returns {Promise<void>}
 */
async function showShader(shader, others) {
  const [name] = shader;
  const paths = modelPaths(currentWork());
  if (!paths.length) openProject(await projectFor(shader, sceneForShader(name), [shader, ...others]));
  await attach([shader, ...others], (work) => ({
    ...work, scene: paths.reduce((text, path) => setValue(text, [...path, "material"], { shader: name }), work.scene),
  }));
  showTab(name);
  update({ material: JSON.stringify(paths.length ? [...paths[0], "material"] : ["materials", "ball"]) });
}

/**
 * Puts a picture that nothing names to use, on the inspected material or as the environment.
 * @param {NamedFile} file
 * @returns {Promise<boolean>} false if the scene has no place for it
 */
async function tryPicture(file) {
  const work = currentWork();
  if (!work || !parseObject(work.scene)) return false;
  const material = inspectedMaterial(work, state.material);
  const slot = material && textureSlot(work, material.shader);
  const path = kindOf(file[0]) === "panorama" ? ["settings", "environment"]
    : slot && [...material.path, "properties", slot];
  if (path) await attach([file], (next) => ({ ...next, scene: setValue(next.scene, path, file[0]) }));
  return Boolean(path);
}

/**
 * The open scene takes what it refers to, but another model with the name of its own is a new subject.
 * @param {NamedFile[]} files
 * @returns {Promise<NamedFile[]>}
 */
async function wantedByOpenScene(files) {
  const project = currentProject();
  if (!project) return [];
  const { work, subject } = project;
  const isSubject = (/** @type {string} */ name) => subject && looseName(name) === looseName(subject);
  if (ofKind(files, "model").some(([name]) => isSubject(name) && findFile(work, name))) return [];
  return mentionedIn(work, files);
}

/**
 * @param {NamedFile[]} files
 * @param {Tell} tell
 * @returns {Promise<NamedFile[]>} those that found no use
 */
async function place(files, tell) {
  const scenes = files.filter(isScene);
  let left = without(files, scenes);
  if (scenes.length) return openEach(scenes, left, tell);

  const wanted = await wantedByOpenScene(left);
  if (!without(ofKind(left, "model"), wanted).length) {
    await attach(wanted);
    left = without(left, wanted);
  }
  const models = ofKind(left, "model");
  if (models.length) left = await openEach(models, without(left, models), tell);

  const shaders = ofKind(left, "shader");
  if (shaders.length) {
    const sources = ofKind(left, "shader", "include");
    const lent = await mentionedBy(shaders.map(([, text]) => text), shaders);
    const [shown = shaders[0], ...rest] = without(shaders, lent);
    await showShader(shown, without(sources, [shown]));
    if (rest.length) tell(`${shown[0]} is shown. To see ${namesOf(rest)}, choose it under Material.`);
    left = without(left, sources);
  } else {
    showTab(ofKind(wanted, "shader", "include")[0]?.[0]);
  }

  // Pictures that come with a material library wait for its model.
  const held = await mentionedBy(ofKind(left, "side").map(([, content]) => content), left);
  const [[panorama], [texture, ...spare]] = ["panorama", "texture"].map((kind) => ofKind(without(left, held), kind));
  if (panorama && await tryPicture(panorama)) left = without(left, [panorama]);
  if (texture && await tryPicture(texture)) {
    await attach(spare);
    if (spare.length) tell(`${texture[0]} is in use. To use ${namesOf(spare)}, choose it under Material.`);
    left = without(left, [texture, ...spare]);
  }
  // A model that misses something may name it in a way that no search finds. The daemon says if it is still unused.
  const lacking = !models.length && modelPaths(currentWork()).length && (state.picture?.warning || state.problem);
  const offered = lacking ? ofKind(left, "texture", "side") : [];
  await attach(offered);
  return without(left, offered);
}

/**
 * @param {NamedFile[]} left
 * @param {Tell} tell
 */
function explainUnused(left, tell) {
  /** @type {Map<string, NamedFile[]>} */
  const reasons = new Map();
  for (const file of left) {
    const kind = kindOf(file[0]);
    const reason = ["json", "other"].includes(kind) ? whyUnused(file[0])
      : kind === "model" || kind === "shader" ? "the scene does not name it"
        : `nothing here names it. It is kept for the ${kind === "include" ? "shader" : "model"} that you drop next`;
    reasons.set(reason, [...reasons.get(reason) ?? [], file]);
  }
  for (const [reason, files] of reasons) tell(`${namesOf(files)}: not used, as ${reason}.`);
}

/**
 * @param {import("./dropped.js").Dropped[]} items
 * @returns {Promise<void>}
 */
export function takeDrop(items) {
  update({ reading: state.reading + 1 });
  return lastDrop = lastDrop.then(async () => {
    /** @type {string[]} */
    const remarks = [];
    const tell = (/** @type {string} */ remark) => void remarks.push(remark);
    try {
      const files = [...await readDropped(items, tell)];
      explainUnused(await place(files, tell), tell);
      for (const [name, content] of ofKind(files, "side", "texture", "include")) earlier.set(name, content);
    } catch (error) {
      tell(`The files cannot be opened: ${error instanceof Error ? error.message : error}`);
    }
    update({ notices: remarks.map((text) => ({ text })), reading: state.reading - 1 });
  });
}
