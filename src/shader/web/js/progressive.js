@section page progressive
// A changed view is first drawn small enough to keep up. Once it rests, it is drawn at full size, a
// strip at a time so that the next change need not wait, until it has the script's samples.
const FRAME_MS = 30, SLOW_FRAME_MS = 100, STRIP_MS = 100, REST_MS = 120, SIZE_STEPS = 32, MAX_MOVING_SAMPLES = 4;
let job = null; // A picture, and how far it has come.
let isStale = true, isRunning = false, wantsSave = false, changedAt = 0, playedAt = null, sizeSteps = 0;

// Moving sums over whole pictures of one sample, so that large ones count for more than small ones.
const cost = { milliseconds: 0, pixels: 0 };
const pixelsWithin = milliseconds => milliseconds * cost.pixels / Math.max(cost.milliseconds, 0.1);

function recordCost(milliseconds, pixels) {
  cost.milliseconds = 0.5 * cost.milliseconds + milliseconds;
  cost.pixels = 0.5 * cost.pixels + pixels;
}

function fullSize() {
  const box = canvas.getBoundingClientRect();
  const density = Math.min(devicePixelRatio, gpu.largest / box.width, gpu.largest / box.height);
  return [box.width, box.height].map(side => Math.max(Math.round(side * density) || 0, 1));
}

// The script's own picture fits in the middle, and the view goes on past its edges.
function newJob(share) {
  const size = fullSize(), [width, height] = size.map(side => Math.ceil(side * share));
  const fitted = height * fittedHeight(...size) / size[1];
  const uniforms = { u_resolution: [width, fitted], u_corner: [0, (fitted - height) / 2], u_time: [view.time] };
  for (const param of gpu.variant.params) if (param.uniform) uniforms[param.uniform] = valuesOf(param);
  if (!scriptCamera || gpu.variant.cameraVaries) setScriptCamera(readScriptCamera(uniforms));
  const { eye, target } = presentCamera();
  fitSums(...size);
  return { width, height, share, samples: 0, row: 0, milliseconds: 0, uniforms: { ...uniforms, u_eye: eye, u_target: target } };
}

async function drawSmall(share, samples) {
  job = newJob(share);
  while (job.samples < samples) addRows(job, job.height);
  const milliseconds = await gpuIdle();
  recordCost(milliseconds, samples * job.width * job.height);
  return milliseconds;
}

// Many drivers only compile at the first draw. Then ever larger pictures tell what one costs.
async function prepare() {
  const late = setTimeout(say, 700, "Preparing the scene…");
  try {
    showProgress(0.04);
    await loadVariant(view.variant);
    scriptCamera = null;
    await drawSmall(1e-9, 1);
    Object.assign(cost, { milliseconds: 0, pixels: 0 });
    for (let share = 1 / SIZE_STEPS; share <= 1 && await drawSmall(share, 1) < FRAME_MS;) share *= 2;
    job = null;
  } finally {
    clearTimeout(late);
  }
  say("");
}

// The size grows only with room to spare, since one that flips back and forth shimmers.
async function drawMoving() {
  const [width, height] = fullSize(), picturesWithin = milliseconds => pixelsWithin(milliseconds) / (width * height);
  const stepsWithin = milliseconds => Math.min(Math.floor(SIZE_STEPS * Math.sqrt(picturesWithin(milliseconds))), SIZE_STEPS);
  sizeSteps = clamp(sizeSteps, stepsWithin(0.7 * FRAME_MS), stepsWithin(FRAME_MS));
  const steps = Math.max(sizeSteps, clamp(stepsWithin(SLOW_FRAME_MS), 1, SIZE_STEPS / 4));
  const samples = clamp(Math.floor(picturesWithin(FRAME_MS / 2)), 1, Math.min(gpu.variant.samples, MAX_MOVING_SAMPLES));
  isStale = false;
  await drawSmall(steps / SIZE_STEPS, samples);
  show();
}

async function refine() {
  if (job?.share !== 1) job = newJob(1);
  const before = job.samples;
  let rows = Math.ceil(pixelsWithin(STRIP_MS) / job.width);
  do {
    const count = Math.min(rows, job.height - job.row);
    addRows(job, count);
    rows -= count;
  } while (rows >= job.height && job.samples < gpu.variant.samples);
  job.milliseconds += await gpuIdle();
  showProgress(Math.max((job.samples + job.row / job.height) / gpu.variant.samples, 0.04));
  if (job.samples === before) return;
  recordCost(job.milliseconds, (job.samples - before) * job.width * job.height);
  job.milliseconds = 0;
  show();
}

function show() {
  present(job);
  byId("poster").hidden = true;
}

// A share of the work, or null for none.
function showProgress(share) {
  Object.assign(byId("progress"), { hidden: share === null, ariaValueNow: Math.round(100 * share) });
  byId("progress").style.width = 100 * share + "%";
}

// Returns whether time is passing.
function play(now) {
  const plays = view.isPlaying && view.variant.isAnimated && !isScrubbing && !wantsSave;
  if (plays) view.time += (now - (playedAt ?? now)) / 1000;
  playedAt = plays ? now : null;
  if (plays) showTime();
  return plays;
}

// Does the next short piece of work, and returns whether there is more.
async function drawStep() {
  const now = await new Promise(requestAnimationFrame);
  if (document.hidden || gl?.isContextLost() || (gl && !gpu)) return false;
  if (!gl) openGpu();
  if (gpu.variant !== view.variant) {
    await prepare();
    playedAt = null;
  } else if (play(now) || isStale) {
    showProgress(null);
    await drawMoving();
  } else if (job?.share === 1 && job.samples === gpu.variant.samples) {
    showProgress(null);
    canvas.dataset.state = "done";
    if (wantsSave) download();
    return view.isPlaying && view.variant.isAnimated && !isScrubbing;
  } else if (now > changedAt + REST_MS) {
    await refine();
  }
  return true;
}

async function keepDrawing() {
  canvas.dataset.state = gl && !gpu ? "lost" : "drawing";
  if (isRunning) return;
  isRunning = true;
  try {
    while (await drawStep().catch(error => error.name === "AbortError" || gl?.isContextLost() || Promise.reject(error)));
  } catch (error) {
    canvas.dataset.state = "failed";
    showProgress(null);
    say(error.message);
  }
  isRunning = false;
  playedAt = null;
}

function redraw() {
  isStale = true;
  changedAt = performance.now();
  keepDrawing();
}

// Time stands still until the picture has all its samples.
function savePicture() {
  wantsSave = true;
  keepDrawing();
}

function download() {
  wantsSave = false;
  canvas.toBlob(blob => {
    const link = element("a", { href: URL.createObjectURL(blob), download: scene.name + ".png" });
    link.click();
    setTimeout(URL.revokeObjectURL, 60000, link.href);
  });
}
