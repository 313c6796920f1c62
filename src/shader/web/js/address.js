@section page address
// The address holds the view: #t=2.5&view=EYE,TARGET&radius=0.8&tint=ff8040&turn=45deg
// A time alone is paused there, and `play` goes on from it.
const ADDRESS_DELAY_MS = 350; // Safari allows 100 changes of the address in 30 seconds.
let addressTimer = null;

const keyOf = param => ["t", "view", "play"].includes(param.name) ? "param." + param.name : param.name;

function valuesToText(param) {
  const values = valuesOf(param);
  if (param.kind === "string") return encodeURIComponent(values[0]);
  if (param.kind === "boolean") return String(values[0] !== 0);
  if (param.kind === "color") return colorToHex(param, values);
  return values.map(value => shortNumber(value / unitOf(param)) + (param.isAngle ? "deg" : "")).join();
}

function numbersFromText(text, count) {
  const numbers = text.split(",").map(item => parseFloat(item) * (item.endsWith("deg") ? DEGREE : 1));
  return numbers.length === count && numbers.every(number => Number.isFinite(Math.fround(number))) ? numbers : null;
}

// Gives null for text that is no value of the param.
function valuesFromText(param, text) {
  if (param.kind === "string") return param.choices.includes(text) ? [text] : null;
  if (param.kind === "boolean") return /^(true|false|0|1)/.test(text) ? [Number(/^[t1]/.test(text))] : null;
  if (param.kind === "color" && /^[0-9a-f]{6}/i.test(text)) return colorFromHex(param, text);
  return numbersFromText(text, param.values.length);
}

function writeAddress() {
  const fields = [], { time, isPlaying, camera, variant } = view;
  if (variant.isAnimated && !(isPlaying && time === scene.time))
    fields.push("t=" + Number(time.toFixed(4)) + (isPlaying ? "&play" : ""));
  if (camera) fields.push("view=" + [...camera.eye, ...camera.target].map(shortNumber));
  for (const param of variant.params)
    if (isAdjustable(param) && isChanged(param)) fields.push(keyOf(param) + "=" + valuesToText(param));
  const address = location.href.split("#")[0] + (fields.length ? "#" + fields.join("&") : "");
  addressTimer = null;
  // A sandboxed frame has no address of its own.
  try { history.replaceState(null, "", address); } catch {}
}

function writeAddressSoon() {
  addressTimer ??= setTimeout(writeAddress, ADDRESS_DELAY_MS);
}

// Whatever the address lacks or garbles is as the script has it.
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  clearTimeout(addressTimer);
  addressTimer = null;
  view.changes.clear();
  for (const param of scene.variants.flatMap(variant => variant.params).filter(isAdjustable)) {
    const values = fields.has(keyOf(param)) && valuesFromText(param, fields.get(keyOf(param)));
    if (values) view.changes.set(param.name, values);
  }
  if (!chooseVariant()) {
    view.changes.clear();
    chooseVariant();
  }
  const [time] = numbersFromText(fields.get("t") ?? "", 1) ?? [];
  view.time = time ?? scene.time;
  view.isPlaying = time === undefined || fields.has("play");
  const numbers = numbersFromText(fields.get("view") ?? "", 6);
  const camera = numbers && { eye: numbers.slice(0, 3), target: numbers.slice(3) };
  view.camera = camera && distanceOf(camera) > 0 ? camera : null;
}
