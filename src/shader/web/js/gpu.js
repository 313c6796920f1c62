@section page gpu
// WebGL. No call here waits for the driver, which may take minutes to compile or draw without a GPU.
// Sums of samples are 32-bit floats in integer textures, since only those need no extension.
const UNIT_SUMS = 0, UNIT_TABLE = 1, UNIT_PICTURES = 2;
const PIXELS_IN_A_DRAW = 1 << 18; // A driver resets the GPU if one draw takes too long.
let gl = null, gpu = null; // `gpu` holds all that is lost with the context.

const sleep = milliseconds => new Promise(wake => setTimeout(wake, milliseconds));

function openGpu() {
  gl ??= canvas.getContext("webgl2", {
    alpha: true, premultipliedAlpha: false, antialias: false, depth: false, preserveDrawingBuffer: true,
  });
  if (!gl) throw new Error("Moving this picture needs WebGL 2, which this browser lacks or has switched off.");
  gpu = { programs: new Map(), textures: [], sums: [], largest: gl.getParameter(gl.MAX_TEXTURE_SIZE) };
  gpu.parallel = gl.getExtension("KHR_parallel_shader_compile");
}

// Waits until the driver has done all that it was given, and returns the milliseconds that took.
async function gpuIdle() {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0), started = performance.now(), owner = gpu;
  gl.flush();
  while (gpu === owner && fence && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) await sleep(1);
  if (gpu !== owner || gl.isContextLost()) throw new DOMException("The context was lost.", "AbortError");
  gl.deleteSync(fence);
  return performance.now() - started;
}

async function programOf(id) {
  if (gpu.programs.has(id)) return gpu.programs.get(id);
  const program = gl.createProgram();
  const shaders = [[gl.VERTEX_SHADER, "vertex"], [gl.FRAGMENT_SHADER, id]].map(([type, source]) => {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, byId(source).textContent.trim());
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  do await gpuIdle();
  while (gpu.parallel && !gl.getProgramParameter(program, gpu.parallel.COMPLETION_STATUS_KHR));
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    const log = gl.getShaderInfoLog(shaders[1]) || gl.getProgramInfoLog(program);
    throw new Error("This device could not compile the scene's shader.\n" + log.slice(0, 400));
  }
  const count = gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS);
  const names = Array.from({ length: count }, (_, i) => gl.getActiveUniform(program, i).name);
  program.places = new Map(names.map(name => [name, gl.getUniformLocation(program, name)]));
  gpu.programs.set(id, program);
  return program;
}

function newTexture(unit, filter, width, height, format) {
  const texture = gl.createTexture();
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, filter);
  for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, name, gl.CLAMP_TO_EDGE);
  return texture;
}

function upload(program, name, unit, { width, height, format, texels }) {
  const [filter, layout, type, Numbers] = {
    RGBA32UI: [gl.NEAREST, gl.RGBA_INTEGER, gl.UNSIGNED_INT, Uint32Array],
    RGB9_E5: [gl.LINEAR, gl.RGB, gl.UNSIGNED_INT_5_9_9_9_REV, Uint32Array],
    SRGB8_ALPHA8: [gl.LINEAR, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array],
  }[format];
  const text = atob(byId(texels).textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  gpu.textures.push(newTexture(unit, filter, width, height, gl[format]));
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, layout, type, new Numbers(bytes.buffer));
  gl.uniform1i(program.places.get(name) ?? null, unit);
}

function newTarget(width, height) {
  const texture = newTexture(UNIT_SUMS, gl.NEAREST, width, height, gl.RGBA32UI), framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  return { texture, framebuffer, width, height };
}

function freeTarget({ texture, framebuffer }) {
  gl.deleteFramebuffer(framebuffer);
  gl.deleteTexture(texture);
}

async function loadVariant(variant) {
  const programs = {};
  for (const pass of ["camera", "finish", "sample"]) programs[pass] = await programOf(variant[pass]);
  Object.assign(gpu, programs, { variant });
  for (const texture of gpu.textures.splice(0)) gl.deleteTexture(texture);
  gl.useProgram(gpu.sample);
  if (variant.table) upload(gpu.sample, "u_table", UNIT_TABLE, variant.table);
  variant.pictures.forEach((picture, i) => upload(gpu.sample, "u_tex" + i, UNIT_PICTURES + i, picture));
}

function usePass(program, uniforms, target, source) {
  gl.useProgram(program);
  gl.bindFramebuffer(gl.FRAMEBUFFER, target?.framebuffer ?? null);
  gl.activeTexture(gl.TEXTURE0 + UNIT_SUMS);
  gl.bindTexture(gl.TEXTURE_2D, source?.texture ?? null);
  for (const [name, place] of program.places)
    if (name in uniforms) gl["uniform" + uniforms[name].length + "fv"](place, uniforms[name]);
}

function drawRows(width, first, end) {
  const rows = Math.ceil(PIXELS_IN_A_DRAW / width);
  for (let y = first; y < end; y += rows) {
    gl.viewport(0, y, width, Math.min(rows, end - y));
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.flush();
  }
}

// The script's camera is a formula, so a shader of a few pixels works it out. The GPU is idle here.
function readScriptCamera(uniforms) {
  const count = gpu.variant.cameraPixels, target = newTarget(count, 1), words = new Uint32Array(4 * count);
  usePass(gpu.camera, uniforms, target);
  drawRows(count, 0, 1);
  gl.readPixels(0, 0, count, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
  freeTarget(target);
  return Array.from({ length: count }, (_, i) => [...new Float32Array(words.buffer, 16 * i, 4)]);
}

// Smaller pictures use a corner of the same two textures.
function fitSums(width, height) {
  if (gpu.sums[0]?.width === width && gpu.sums[0].height === height) return;
  gpu.sums.forEach(freeTarget);
  gpu.sums = [newTarget(width, height), newTarget(width, height)];
}

// Adds the next sample to some rows of a job. Each sample reads one texture and writes the other.
function addRows(job, count) {
  const end = Math.min(job.row + count, job.height);
  usePass(gpu.sample, { ...job.uniforms, u_sample: [job.samples] }, gpu.sums[1], gpu.sums[0]);
  drawRows(job.width, job.row, end);
  job.row = end % job.height;
  if (job.row > 0) return;
  job.samples++;
  gpu.sums.reverse();
}

function present({ width, height, samples, uniforms }) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  usePass(gpu.finish, { ...uniforms, u_share: [1 / samples] }, null, gpu.sums[0]);
  drawRows(width, 0, height);
}
