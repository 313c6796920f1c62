@section page main
// Keys, the bar, and the start. One table binds the keys and is the text of the help.
const FRAME_SECONDS = 1 / 30, KEY_DRAG = 1 / 36, BAR_MS = 3000;

const dragByKey = (x, y) => event => {
  const step = KEY_DRAG * Math.min(canvas.clientWidth, canvas.clientHeight);
  drag(x * step, y * step, event.shiftKey);
};
const stepTime = way => () => setTime(FRAME_SECONDS * (Math.round(view.time / FRAME_SECONDS) + way), false);
const zoomIn = () => zoom(ZOOM_PER_NOTCH), rewind = () => setTime(0);
const toggleHelp = () => byId("help").open ? byId("help").close() : byId("help").showModal();

const bindings = [
  ["drag", view.variant.isFlat ? "pan" : "orbit"],
  ["right drag", "pan (or Shift, or two fingers)"],
  ["wheel", "zoom (or pinch)"],
  ["← → ↑ ↓", view.variant.isFlat ? "pan" : "orbit, or with Shift pan", {
    arrowleft: dragByKey(1, 0), arrowright: dragByKey(-1, 0), arrowup: dragByKey(0, 1), arrowdown: dragByKey(0, -1),
  }],
  ["+  −", "zoom", { "+": zoomIn, "=": zoomIn, "-": () => zoom(1 / ZOOM_PER_NOTCH) }],
  ["R", "reset the view (or double-click)", { r: resetView }],
  ["Space", "pause or play", { " ": togglePlay }],
  [",  .", "step one frame", { ",": stepTime(-1), ".": stepTime(1) }],
  ["Home  0", "go back to time 0", { home: rewind, 0: rewind }],
  ["P", "show or hide the params", { p: () => showPanel(byId("panel").hidden && view.variant.params.length > 0) }],
  ["S", "save a picture", { s: savePicture }],
  ["H  ?", "this help", { h: toggleHelp, "?": toggleHelp }],
];

// The keys that the focused control uses are left to it.
function isForControl({ target, key }) {
  if (target.matches("select, [type=number]")) return true;
  if (target.matches("[type=range]")) return /^(Arrow|Home)/.test(key);
  return key === " " && target.matches("button, input");
}

function watchKeys() {
  const actions = new Map(bindings.flatMap(([, , keys]) => Object.entries(keys ?? {})));
  addEventListener("keydown", event => {
    const action = actions.get(event.key.toLowerCase());
    if (!action || event.ctrlKey || event.altKey || event.metaKey || (event.target.matches && isForControl(event))) return;
    event.preventDefault();
    action(event);
  });
  // A button that was clicked would keep the focus, and so take the space bar.
  addEventListener("click", event => event.detail > 0 && event.target.closest("button")?.blur());
  canvas.addEventListener("pointerdown", () => document.activeElement.blur());
  for (const [keys, meaning] of bindings) byId("help").firstChild.append(element("dt", {}, keys), element("dd", {}, meaning));
}

// The picture stands alone until someone reaches for it, and again once they have let go.
function watchBar() {
  let timer = null;
  const hide = () => {
    if (isScrubbing || (matchMedia("(hover: hover)").matches && byId("bar").querySelector(":hover"))) reveal();
    else byId("bar").classList.remove("shown");
  };
  const reveal = () => {
    byId("bar").classList.add("shown");
    clearTimeout(timer);
    timer = setTimeout(hide, BAR_MS);
  };
  for (const type of ["pointermove", "pointerdown", "keydown"]) addEventListener(type, reveal);
  byId("reset-view").onclick = resetView;
  byId("save").onclick = savePicture;
  byId("show-help").onclick = byId("help").onclick = toggleHelp;
}

function watchSize() {
  const check = () => {
    if (gpu?.sums.length && String(fullSize()) !== String([gpu.sums[0].width, gpu.sums[0].height])) redraw();
  };
  // A query for the present density stops matching when the window moves to another screen.
  const watchDensity = () => {
    matchMedia("(resolution: " + devicePixelRatio + "dppx)").addEventListener("change", watchDensity, { once: true });
    check();
  };
  new ResizeObserver(check).observe(canvas);
  watchDensity();
}

function watchPage() {
  addEventListener("hashchange", () => {
    readAddress();
    showControls();
    redraw();
  });
  document.addEventListener("visibilitychange", () => {
    playedAt = null;
    keepDrawing();
  });
  canvas.addEventListener("webglcontextlost", event => {
    event.preventDefault();
    gpu = null;
    canvas.dataset.state = "lost";
    byId("poster").hidden = false;
    say("The graphics driver was reset. Waiting for it to come back…");
  });
  canvas.addEventListener("webglcontextrestored", () => {
    openGpu();
    redraw();
  });
}

// The poster is painted before the driver gets work, which may hold up all painting. If the poster
// shows this very view, no smaller picture replaces it.
async function start() {
  const poster = byId("poster").firstChild;
  byId("poster").style.setProperty("--aspect", view.variant.width / view.variant.height);
  if (!scene.isTransparent) byId("poster").style.setProperty("--image", "url(" + poster.src + ")");
  readAddress();
  showControls();
  isStale = Boolean(view.camera) || view.changes.size > 0 || (view.variant.isAnimated && view.time !== scene.time);
  await poster.decode().catch(() => {});
  for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame);
  keepDrawing();
}

for (const watch of [watchPointers, watchControls, watchKeys, watchBar, watchSize, watchPage, start]) watch();
