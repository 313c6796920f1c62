@section page script
// The picture is the running mean of its samples, in a texture. While anything moves, each frame
// starts afresh, with as many pixels and samples as keep up. At rest the samples are added a few at a
// time, and then nothing is drawn until something changes.
"use strict";
const byId = id => document.getElementById(id);
const scene = JSON.parse(byId("scene").textContent);
const canvas = document.querySelector("canvas");
const gl = canvas.getContext("webgl2", {
  alpha: scene.isTransparent, premultipliedAlpha: false, antialias: false, depth: false, preserveDrawingBuffer: true,
});

const SLOW_FRAME_MS = 45, QUICK_FRAME_MS = 22, SETTLE_MS = 200, LEAST_EFFORT = 1 / 16;
const PIXELS_IN_A_DRAW = 1 << 18; // A driver resets the GPU if one draw takes too long.
const view = { orbit: [0, 0, 0], time: 0, isPlaying: scene.isAnimated };
let gpu = null; // All that is lost with the context.
let effort = 1; // Samples for each of the screen's pixels that one frame can afford.
let samplesDone = 0, changedAt = -Infinity, lastFrameAt = null, isRequested = false;

function say(text) {
  byId("message").textContent = text;
  byId("message").hidden = !text;
}

function link(fragmentId) {
  const program = gl.createProgram();
  let log = "";
  for (const [type, id] of [[gl.VERTEX_SHADER, "vertex"], [gl.FRAGMENT_SHADER, fragmentId]]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, byId(id).textContent.trim());
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    log += gl.getShaderInfoLog(shader);
  }
  gl.linkProgram(program);
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return program;
  throw new Error(log || gl.getProgramInfoLog(program));
}

function newTexture(unit, filter) {
  const texture = gl.createTexture();
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, filter);
  for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, name, gl.CLAMP_TO_EDGE);
  return texture;
}

function upload(program, name, unit, image, filter, inner, format, type) {
  const words = new Uint32Array(Uint8Array.from(atob(image.texels), c => c.charCodeAt(0)).buffer);
  newTexture(unit, filter);
  gl.texImage2D(gl.TEXTURE_2D, 0, inner, image.width, image.height, 0, format, type, words);
  gl.uniform1i(gl.getUniformLocation(program, name), unit);
}

// Texture unit 0 holds the mean, 1 the table, and the rest the pictures.
function prepare() {
  const sample = link("sample"), finish = link("finish");
  gl.useProgram(sample);
  if (scene.table.height > 0)
    upload(sample, "u_table", 1, scene.table, gl.NEAREST, gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT);
  scene.pictures.forEach((picture, i) =>
    upload(sample, "u_tex" + i, 2 + i, picture, gl.LINEAR, gl.RGB9_E5, gl.RGB, gl.UNSIGNED_INT_5_9_9_9_REV));
  const hasHalves = gl.getExtension("EXT_color_buffer_float") || gl.getExtension("EXT_color_buffer_half_float");
  gl.blendFunc(gl.CONSTANT_ALPHA, gl.ONE_MINUS_CONSTANT_ALPHA);
  return { sample, finish, format: hasHalves ? gl.RGBA16F : gl.SRGB8_ALPHA8, target: gl.createFramebuffer() };
}

function start() {
  try {
    gpu = prepare();
    say("");
    samplesDone = 0;
    frame(performance.now());
  } catch (error) {
    if (!gl.isContextLost()) say("This device could not compile the scene's shader.\n" + error.message);
  }
}

function resize(scale) {
  const box = canvas.getBoundingClientRect(), most = gl.getParameter(gl.MAX_TEXTURE_SIZE);
  const density = Math.min(devicePixelRatio * scale, most / box.width, most / box.height);
  const [width, height] = [box.width, box.height].map(size => Math.max(Math.round(size * density), 1));
  if (gpu.mean && width === canvas.width && height === canvas.height) return;
  Object.assign(canvas, { width, height });
  gl.deleteTexture(gpu.mean ?? null);
  gpu.mean = newTexture(0, gl.NEAREST);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gpu.format, width, height);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gpu.target);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, gpu.mean, 0);
  samplesDone = 0;
}

function use(program, target, extra) {
  gl.useProgram(program);
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  const uniforms = { u_resolution: [canvas.width, canvas.height], u_time: [view.time], u_orbit: view.orbit, ...extra };
  for (const param of scene.params) if (param.uniform) uniforms[param.uniform] = param.values;
  for (const [name, values] of Object.entries(uniforms))
    gl["uniform" + values.length + "fv"](gl.getUniformLocation(program, name), values);
}

function addSample() {
  use(gpu.sample, gpu.target, { u_sample: [samplesDone] });
  gl[samplesDone > 0 ? "enable" : "disable"](gl.BLEND);
  gl.blendColor(0, 0, 0, 1 / ++samplesDone);
  const rows = Math.ceil(PIXELS_IN_A_DRAW / canvas.width);
  for (let y = 0; y < canvas.height; y += rows) {
    gl.viewport(0, y, canvas.width, rows);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.flush();
  }
}

function show() {
  use(gpu.finish, null, { u_share: [1] });
  gl.disable(gl.BLEND);
  gl.viewport(0, 0, canvas.width, canvas.height);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
}

function frame(now) {
  if (!gpu || document.hidden) return;
  const elapsed = Math.max(now - (lastFrameAt ?? now), 0);
  const isMoving = view.isPlaying || now - changedAt < SETTLE_MS;
  if (view.isPlaying) view.time += elapsed / 1000;
  if (view.isPlaying) samplesDone = 0;
  if (isMoving && elapsed > SLOW_FRAME_MS) effort = Math.max(effort * 0.7, LEAST_EFFORT);
  if (isMoving && elapsed > 0 && elapsed < QUICK_FRAME_MS) effort = Math.min(effort * 1.02, scene.samples);
  resize(isMoving ? Math.min(Math.round(8 * Math.sqrt(effort)) / 8, 1) : 1);
  const goal = Math.min(samplesDone + Math.max(Math.floor(effort), 1), scene.samples);
  while (samplesDone < goal) addSample();
  show();
  const isDone = !isMoving && samplesDone === scene.samples;
  canvas.dataset.state = isDone ? "done" : "drawing";
  lastFrameAt = isDone ? null : now;
  if (!isDone) request();
}

function request() {
  if (isRequested) return;
  isRequested = true;
  requestAnimationFrame(now => {
    isRequested = false;
    frame(now);
  });
}

function changed() {
  changedAt = performance.now();
  samplesDone = 0;
  canvas.dataset.state = "drawing";
  request();
}

function turn(around, over, away) {
  const [x, y, z] = view.orbit, within = (value, most) => Math.max(Math.min(value, most), -most);
  view.orbit = [x + around, within(y + over, 1.5), within(z + away, 8)];
  changed();
}

// One pointer orbits, and two pinch.
function watchPointers() {
  const pointers = new Map();
  const spread = () => { const [a, b] = pointers.values(); return Math.hypot(a.x - b.x, a.y - b.y) + 1; };
  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  canvas.onpointerup = canvas.onpointercancel = event => pointers.delete(event.pointerId);
  canvas.onpointermove = event => {
    const last = pointers.get(event.pointerId), rate = 4 / canvas.clientHeight;
    if (!last) return;
    const before = pointers.size > 1 && spread();
    pointers.set(event.pointerId, event);
    if (before) turn(0, 0, Math.log2(before / spread()));
    else turn((last.x - event.x) * rate, (event.y - last.y) * rate, 0);
  };
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    turn(0, 0, event.deltaY * (event.deltaMode ? 0.05 : 0.002));
  }, { passive: false });
  canvas.ondblclick = () => turn(...view.orbit.map(value => -value));
}

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const brief = value => typeof value === "number" ? String(Number(value.toPrecision(4))) : value;
const toSrgb = x => x <= 0.0031308 ? 12.92 * x : 1.055 * Math.min(x, 1) ** (1 / 2.4) - 0.055;
const toLinear = x => x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4;

// `take` stores the input's value, and may return text to show beside it.
function addControl(name, properties, take, shown = "") {
  const input = element("input", { name, ...properties }), output = element("output", { textContent: shown });
  input.oninput = () => {
    output.textContent = take(input) ?? "";
    changed();
  };
  const label = element("label");
  label.append(element("span", { textContent: name }), input, output);
  byId("controls").append(label);
}

function addColor({ name, values }) {
  const hex = x => Math.round(255 * toSrgb(Math.max(x, 0))).toString(16).padStart(2, "0");
  addControl(name, { type: "color", value: "#" + values.map(hex).join("") }, input => {
    values.forEach((_, i) => { values[i] = toLinear(parseInt(input.value.substr(1 + 2 * i, 2), 16) / 255); });
  });
}

function addNumber({ name, values, range }, i) {
  const bounds = range && { type: "range", min: range[0], max: range[1], step: range[2] || "any" };
  const properties = { type: "number", step: "any", ...bounds, value: values[i] };
  addControl(values.length > 1 ? name + "." + "xyzw"[i] : name, properties, input => {
    if (Number.isFinite(input.valueAsNumber)) values[i] = input.valueAsNumber;
    return range && brief(values[i]);
  }, range && brief(values[i]));
}

function addFixed({ name, kind, values }) {
  const value = kind === "boolean" ? String(values[0] !== 0) : values.map(brief).join(", ");
  for (const textContent of [name, value, "fixed"])
    byId("controls").append(element("span", { className: "fixed", textContent }));
}

function addControls() {
  if (scene.isAnimated)
    addControl("play", { type: "checkbox", checked: view.isPlaying }, input => { view.isPlaying = input.checked; });
  for (const param of scene.params) {
    const { name, kind, values } = param;
    if (!param.uniform) addFixed(param);
    else if (kind === "color") addColor(param);
    else if (kind !== "boolean") values.forEach((_, i) => addNumber(param, i));
    else addControl(name, { type: "checkbox", checked: values[0] !== 0 }, input => { values[0] = Number(input.checked); });
  }
  byId("panel").hidden = !byId("controls").children.length;
  // The picture stands alone until someone reaches for it.
  for (const type of ["pointermove", "pointerdown", "keydown"])
    addEventListener(type, () => { byId("panel").style.opacity = 1; }, { once: true });
}

// A query for the present density stops matching when the window moves to another screen.
function watchDensity() {
  matchMedia("(resolution: " + devicePixelRatio + "dppx)").addEventListener("change", watchDensity, { once: true });
  request();
}

function watchPage() {
  new ResizeObserver(request).observe(canvas);
  watchDensity();
  document.addEventListener("visibilitychange", () => {
    lastFrameAt = null;
    request();
  });
  canvas.addEventListener("webglcontextlost", event => {
    event.preventDefault();
    gpu = lastFrameAt = null;
    canvas.dataset.state = "lost";
    say("The graphics driver was reset. Waiting for it to come back…");
  });
  canvas.addEventListener("webglcontextrestored", start);
}

if (gl) {
  // An address that ends in #t=2.5 shows that moment, paused.
  const moment = parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
  if (Number.isFinite(moment)) Object.assign(view, { time: moment, isPlaying: false });
  addControls();
  watchPointers();
  watchPage();
  start();
} else {
  say("This page needs WebGL 2, which this browser lacks or has switched off.");
}
