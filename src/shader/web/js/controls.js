@section page controls
// The panel of params, and the timeline. Each control has a function that shows its present value.
const DEGREE = Math.PI / 180, TIMELINE_SECONDS = 10;
let shownVariant = null, showers = [];

const unitOf = param => param.isAngle ? DEGREE : 1;
const shortNumber = value => Math.abs(value) >= 1e7 ? Math.round(value) : Number(value.toPrecision(7));
const toSrgb = x => x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055;
const toLinear = x => x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4;

// A colour brighter than white is scaled down to it by `high`.
const colorToHex = ({ high }, values) =>
  values.map(x => Math.round(255 * toSrgb(clamp(x / high, 0, 1))).toString(16).padStart(2, "0")).join("");
const colorFromHex = ({ high }, hex) => [0, 2, 4].map(i => high * toLinear(parseInt(hex.substr(i, 2), 16) / 255));

function setValues(param, values) {
  const before = valuesOf(param);
  view.changes.set(param.name, values);
  if (!chooseVariant()) {
    view.changes.set(param.name, before);
    say("The script has an error with that " + param.name + ".");
    setTimeout(say, 4000, "");
  }
  if (!isChanged(param)) view.changes.delete(param.name);
  changed();
}

function showSlider(slider, value) {
  slider.value = value;
  slider.style.setProperty("--share", 100 * (slider.value - slider.min) / (slider.max - slider.min) + "%");
}

// A slider snaps by itself, since a browser's steps can fall short of the end by a rounding.
function numberLine(param, i) {
  const { low, high, step, origin } = param, size = unitOf(param);
  const name = param.values.length > 1 ? param.name + "." + "xyzw"[i] : param.name;
  const set = value => setValues(param, valuesOf(param).map((old, k) => k === i ? value : old));
  const snap = (value, steps = 0) => {
    const snapped = origin + step * (Math.round((value - origin) / step) + steps);
    set(clamp(Math.abs(snapped) < 1e-6 * step ? 0 : snapped, low, high));
  };
  const range = { min: shortNumber(low / size), max: shortNumber(high / size) };
  const slider = element("input", { type: "range", name, ariaLabel: name, step: "any", ...range });
  slider.oninput = () => snap(slider.valueAsNumber * size);
  slider.onkeydown = event => {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!steps) return;
    event.preventDefault();
    snap(valuesOf(param)[i], steps);
  };
  const field = element("input", { type: "number", ariaLabel: name, step: "any" });
  const showField = () => { field.value = shortNumber(valuesOf(param)[i] / size); };
  field.oninput = () => Number.isFinite(Math.fround(field.valueAsNumber)) && set(field.valueAsNumber * size);
  field.onchange = field.onblur = showField;
  showers.push(() => {
    showSlider(slider, valuesOf(param)[i] / size);
    if (field !== document.activeElement) showField();
  });
  return element("div", { className: "line" }, slider, element("label", { className: "field" }, field, param.isAngle ? "°" : ""));
}

// The one input of a switch, a colour or a menu.
function inputOf(param) {
  const { name, kind, choices } = param;
  const [input, property, toInput, fromInput] = {
    boolean: () => [element("input", { type: "checkbox" }), "checked", ([value]) => value !== 0, isOn => [Number(isOn)]],
    color: () => [element("input", { type: "color" }), "value",
      values => "#" + colorToHex(param, values), text => colorFromHex(param, text.slice(1))],
    string: () => [element("select", {}, ...choices.map(choice => new Option(choice, choice))), "value",
      ([value]) => value, text => [text]],
  }[kind]();
  input.oninput = input.onchange = () => setValues(param, fromInput(input[property]));
  showers.push(() => { input[property] = toInput(valuesOf(param)); });
  return Object.assign(input, { name, ariaLabel: name });
}

function fixedText(param) {
  if (param.kind === "string") return param.values[0];
  return (param.kind === "color" ? "#" : "") + valuesToText(param).replaceAll("deg", "°").replaceAll(",", ", ");
}

function paramRow(param) {
  const line = element("div", { className: "line" }, element("span", { className: "name" }, param.name));
  const row = element("div", { className: "param" }, line);
  if (!isAdjustable(param)) {
    line.append(element("output", {}, fixedText(param)), "(fixed)");
    return Object.assign(row, { className: "param fixed", title: "Built into this page; export it again with -D." });
  }
  const icon = byId("reset-view").firstElementChild.cloneNode(true);
  const reset = element("button", { ariaLabel: "Reset " + param.name, onclick: () => setValues(param, param.values) }, icon);
  showers.push(() => { reset.disabled = !isChanged(param); });
  line.append(reset);
  if (param.kind === "number" || param.kind === "vector") row.append(...param.values.map((_, i) => numberLine(param, i)));
  else line.append(inputOf(param));
  return row;
}

// Each variant has its own params.
function buildPanel() {
  const focused = document.activeElement.name;
  shownVariant = view.variant;
  showers = [];
  byId("controls").replaceChildren(...view.variant.params.map(paramRow));
  byId("show-panel").hidden = !view.variant.params.length;
  if (focused) document.getElementsByName(focused)[0]?.focus();
}

function showPanel(isShown) {
  byId("panel").hidden = !isShown;
  byId("show-panel").ariaExpanded = isShown;
}

function resetParams() {
  view.changes.clear();
  chooseVariant();
  changed();
}

// Time has no end, so the slider shows the ten seconds that the present moment falls in.
const [playButton, timeSlider] = byId("timeline").children;
const timelineStart = () => TIMELINE_SECONDS * Math.floor(view.time / TIMELINE_SECONDS);
let isScrubbing = false;

function showTime() {
  byId("timeline").hidden = !view.variant.isAnimated;
  playButton.title = playButton.ariaLabel = view.isPlaying ? "Pause" : "Play";
  playButton.querySelector("path").setAttribute("d", view.isPlaying ? "M9 6v12M15 6v12" : "M8 5.5v13l10-6.5z");
  showSlider(timeSlider, view.time - timelineStart());
  byId("clock").textContent = view.time.toFixed(Math.abs(view.time) < 100 ? 2 : 0) + " s";
}

function setTime(time, isPlaying = view.isPlaying) {
  Object.assign(view, { time, isPlaying });
  if (view.variant.isAnimated) changed();
}

const togglePlay = () => setTime(view.time, !view.isPlaying);

function showControls() {
  if (shownVariant !== view.variant) buildPanel();
  for (const show of showers) show();
  byId("reset-params").disabled = !view.changes.size;
  showTime();
}

function watchControls() {
  byId("show-panel").onclick = () => showPanel(byId("panel").hidden);
  byId("hide-panel").onclick = () => showPanel(false);
  byId("reset-params").onclick = resetParams;
  playButton.onclick = togglePlay;
  // The very end would move on to the next ten seconds, again at each move.
  timeSlider.oninput = () => setTime(timelineStart() + Math.min(timeSlider.valueAsNumber, TIMELINE_SECONDS - 0.01));
  timeSlider.onpointerdown = () => { isScrubbing = true; };
  for (const type of ["pointerup", "pointercancel"])
    addEventListener(type, () => {
      if (isScrubbing) changed();
      isScrubbing = false;
    });
}
