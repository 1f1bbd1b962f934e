// Starts the page. State lives in store.js, and scenes change through projects.js. storage.js keeps them,
// address.js names the open one, pipeline.js asks the daemon about it, and the rest are views and their controls.
import { startAddress } from "./address.js";
import { startCamera } from "./camera.js";
import { startEditor } from "./editor.js";
import { startFileTabs } from "./file-tabs.js";
import { startFrame } from "./frame.js";
import { startGestures } from "./gestures.js";
import { startInspector } from "./inspector.js";
import { startMessages } from "./messages.js";
import { startPanels } from "./panels.js";
import { startPicture } from "./picture.js";
import { startPipeline } from "./pipeline.js";
import { startStorage } from "./storage.js";
import { startTime } from "./time.js";
import { startToolbar } from "./toolbar.js";

startPanels();
await startStorage();
await startAddress();
startMessages();
startToolbar();
startEditor();
startFileTabs();
startPicture();
startCamera();
startGestures();
startTime();
startInspector();
startFrame();
startPipeline();
