// The tabs under the picture. A wide screen always shows the code, beside them; a narrow one has a tab for it.
import { find, onTabKeys } from "./dom.js";
import { state, update, watch } from "./store.js";

const PANELS = ["code", "material", "frame"];
/** As in layout.css. */
const narrow = matchMedia("(max-width: 820px)");

let lastBesideCode = "material";

/** @returns {void} */
function show() {
  if (state.panel !== "code") lastBesideCode = state.panel;
  const chosen = narrow.matches ? state.panel : lastBesideCode;
  document.body.dataset.panel = chosen;
  for (const name of PANELS) {
    const tab = find(`tab-${name}`, HTMLElement);
    tab.ariaSelected = `${name === chosen}`;
    tab.tabIndex = name === chosen ? 0 : -1;
  }
}

/** @returns {void} */
export function startPanels() {
  for (const panel of PANELS) find(`tab-${panel}`, HTMLElement).onclick = () => update({ panel });
  onTabKeys(find("panels", HTMLElement));
  narrow.onchange = show;
  watch(() => [state.panel], show);
}
