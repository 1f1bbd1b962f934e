// The page's request as a command for a POSIX shell.

/** @type {(word: string) => string} */
const shellQuote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
/** @type {(word: string) => string} within the argument of -F */
const formQuote = (word) => `"${word.replace(/["\\]/g, "\\$&")}"`;

/**
 * It holds the texts as they are edited, and reads the other files from the folder that it is run in. It names
 * the token's variable, not the token, since such commands get passed around.
 * @param {import("./work.js").Work} work
 * @param {boolean} withToken
 * @param {string} output
 * @returns {string}
 */
export function curlCommand({ scene, files }, withToken, output) {
  const words = [`curl --fail-with-body ${shellQuote(new URL("v1/render", document.baseURI).href)}`];
  if (withToken) words.push('-H "Authorization: Bearer $RASTERD_TOKEN"');
  words.push(`-o ${shellQuote(`./${output}`)}`);
  for (const [name, content] of files) {
    const value = typeof content === "string" ? formQuote(content) : `@${formQuote(`./${name}`)}`;
    words.push(`-F ${shellQuote(`file=${value};filename=${formQuote(name)}`)}`);
  }
  words.push(files.size ? "-F 'scene=<-'" : "--data-binary @-");
  let end = "SCENE";
  while (scene.includes(end)) end += "_";
  return `${words.join(" \\\n  ")} <<'${end}'\n${scene.trimEnd()}\n${end}\n`;
}
