@section page view
// What the visitor has asked to see.
const byId = id => document.getElementById(id);
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const scene = JSON.parse(byId("scene").textContent);
const canvas = document.querySelector("canvas");
const view = {
  time: scene.time,
  isPlaying: false,
  camera: null, // An eye and a target that stand in for the script's.
  changes: new Map(), // From the name of each param that was changed to its values.
  variant: scene.variants[0], // The script as it was compiled for the present switches and menus.
};

function say(text) {
  byId("message").textContent = text;
  byId("message").hidden = !text;
}

// A variant may give a param another range or kind, so a change is checked at each use.
function valuesOf(param) {
  const values = view.changes.get(param.name);
  if (values?.length !== param.values.length || typeof values[0] !== typeof param.values[0]) return param.values;
  return param.hasRange ? values.map(value => clamp(value, param.low, param.high)) : values;
}

const isAdjustable = param => param.uniform || "builtIn" in param;
const isChanged = param => valuesOf(param).some((value, i) => value !== param.values[i]);

// Returns whether the script has a variant for the present values.
function chooseVariant() {
  const fits = param => !("builtIn" in param) || valuesOf(param)[0] === param.builtIn;
  const variant = scene.variants.find(each => each.params.every(fits));
  if (variant) view.variant = variant;
  return Boolean(variant);
}

// Every change by the visitor ends here.
function changed() {
  showControls();
  writeAddressSoon();
  redraw();
}
