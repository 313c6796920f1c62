@section page camera
// The camera moves as it does in sdfc's window: an eye circles a target, and stops short of the poles.
const POLE_GAP = 0.01, FLOOR_GAP = 0.02; // In radians, and in distances to the target.
const RADIANS_ACROSS = 1.2 * Math.PI, ZOOM_PER_NOTCH = 0.88;

const add = (a, b, times = 1) => a.map((value, i) => value + times * b[i]);
const scale = (a, times) => a.map(value => times * value);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = ([x, y, z], [u, v, w]) => [y * w - z * v, z * u - x * w, x * v - y * u];
const unit = a => scale(a, 1 / Math.hypot(...a));
const distanceOf = ({ eye, target }) => Math.hypot(...add(eye, target, -1));

// The script's eye, target, up and fov at present, and the planes that its eye is above.
let scriptCamera = null;

function setScriptCamera([eye, target, up, ...planes]) {
  scriptCamera = { eye: eye.slice(0, 3), target: target.slice(0, 3), up: unit(up.slice(0, 3)), fov: eye[3] };
  scriptCamera.floors = planes.filter(plane => heightOver(plane, scriptCamera) > 0);
}

const heightOver = (plane, { eye }) => dot(plane, eye) + plane[3];

// How far the eye may still sink towards a floor. It may always go as low as the script's.
const roomOver = (plane, camera) =>
  heightOver(plane, camera) - Math.min(FLOOR_GAP * distanceOf(camera), heightOver(plane, scriptCamera));

// A floor may have moved, or the address may name a place under one.
function presentCamera() {
  let { eye, target } = view.camera ?? scriptCamera;
  for (const plane of scriptCamera.floors) eye = add(eye, plane, Math.max(-roomOver(plane, { eye, target }), 0));
  return { eye, target };
}

function axesOf(camera) {
  const back = unit(add(camera.eye, camera.target, -1));
  let right = cross(scriptCamera.up, back);
  // A camera that looks straight down has -z at the top of its picture.
  if (Math.hypot(...right) < 1e-6) right = cross(Math.abs(back[2]) < 0.9 ? [0, 0, -1] : [0, 1, 0], back);
  right = unit(right);
  return { right, above: cross(back, right), back };
}

// `move` gives the camera after a share of some motion. It goes as far as the floors allow.
function moveCamera(move) {
  if (!scriptCamera) return;
  const start = presentCamera();
  const isClear = share => scriptCamera.floors.every(plane =>
    roomOver(plane, move(start, share)) >= Math.min(roomOver(plane, start), 0) - 1e-9 * distanceOf(start));
  let share = 1;
  if (!isClear(1)) {
    share = 0;
    for (let step = 0.5; step > 1e-6; step /= 2) if (isClear(share + step)) share += step;
  }
  view.camera = move(start, share);
  changed();
}

function turned(camera, yaw, pitch) {
  const { up } = scriptCamera, { right, back } = axesOf(camera), level = cross(right, up);
  const limit = Math.PI / 2 - POLE_GAP, rise = clamp(Math.atan2(dot(back, up), dot(back, level)) + pitch, -limit, limit);
  const around = add(scale(level, Math.cos(yaw)), right, Math.sin(yaw));
  const arm = add(scale(around, Math.cos(rise)), up, Math.sin(rise));
  return { eye: add(camera.target, arm, distanceOf(camera)), target: camera.target };
}

// The two turns are separate moves, so that the eye slides along a floor.
function orbit(yaw, pitch) {
  moveCamera((camera, share) => turned(camera, share * yaw, 0));
  moveCamera((camera, share) => turned(camera, 0, share * pitch));
}

// In heights of the script's picture, as measured at the target.
function pan(rightward, upward) {
  for (const [axis, amount] of [["right", rightward], ["above", upward]])
    moveCamera((camera, share) => {
      const shift = scale(axesOf(camera)[axis], share * amount * 2 * distanceOf(camera) * Math.tan(scriptCamera.fov / 2));
      return { eye: add(camera.eye, shift), target: add(camera.target, shift) };
    });
}

// Any closer, and floats could not tell the eye from the target.
function zoom(factor) {
  moveCamera((camera, share) => {
    const closest = Math.max(1e-4 * Math.hypot(...camera.target), 1e-9);
    const distance = clamp(distanceOf(camera) * factor ** share, closest, 1e12);
    return { eye: add(camera.target, axesOf(camera).back, distance), target: camera.target };
  });
}

function resetView() {
  view.camera = null;
  changed();
}

// The height that the script's picture has when all of it fits in a canvas of this size.
const fittedHeight = (width, height) => Math.min(height, width * view.variant.height / view.variant.width);

// A drag by so many CSS pixels. A flat scene cannot be orbited.
function drag(x, y, pans) {
  const { width, height } = canvas.getBoundingClientRect();
  const fitted = fittedHeight(width, height), rate = RADIANS_ACROSS / Math.min(width, height);
  if (pans || view.variant.isFlat) pan(-x / fitted, y / fitted);
  else orbit(-x * rate, y * rate);
}

// A flat scene zooms as a map does, about the pointer.
function zoomAt(factor, { x, y }) {
  const box = canvas.getBoundingClientRect();
  if (view.variant.isFlat) drag((factor - 1) * (x - box.x - box.width / 2), (factor - 1) * (y - box.y - box.height / 2));
  zoom(factor);
}

// One pointer drags. Two pinch, and pan by their middle.
function watchPointers() {
  const pointers = new Map();
  const pinch = () => {
    const [a, b = a] = pointers.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) + 1 };
  };
  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  canvas.onpointerup = canvas.onpointercancel = event => pointers.delete(event.pointerId);
  canvas.onpointermove = event => {
    if (!pointers.has(event.pointerId)) return;
    const before = pinch();
    pointers.set(event.pointerId, event);
    const after = pinch();
    drag(after.x - before.x, after.y - before.y, pointers.size > 1 || event.shiftKey || event.buttons > 1);
    if (pointers.size > 1) zoomAt(before.spread / after.spread, after);
  };
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    zoomAt(ZOOM_PER_NOTCH ** (-event.deltaY / (event.deltaMode ? 3 : 100)), event);
  }, { passive: false });
  // Without this, the tap that reveals the bar would also click what appears under the finger.
  canvas.addEventListener("touchstart", event => event.preventDefault(), { passive: false });
  canvas.oncontextmenu = event => event.preventDefault();
  canvas.ondblclick = resetView;
}
