"""Running WGSL in Chromium's WebGPU, and HLSL through glslang and SPIRV-Cross on llvmpipe."""

import base64
import json
import subprocess

import numpy as np
from browser import Browser
from shaders import Shader

WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]

DRAW = """async (code, width, height, uniforms) => {
  window.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  if (messages.length) return messages.map(m => `${m.message}: ${code.split("\\n")[m.lineNum - 1]}`);
  const vertex = device.createShaderModule({ code: `
    @vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(f32(i / 2 * 4) - 1, f32(i % 2 * 4) - 1, 0, 1);
    }` });
  const format = "rgba32float", row = 256 * Math.ceil(width / 16), use = GPUBufferUsage;
  const pipeline = await device.createRenderPipelineAsync({
    layout: "auto", vertex: { module: vertex },
    fragment: { module, entryPoint: "main", targets: [{ format }] } });
  const texture = device.createTexture({ size: [width, height], format,
    usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC });
  const block = device.createBuffer({ size: 1024, usage: use.UNIFORM | use.COPY_DST });
  const buffer = device.createBuffer({ size: row * height, usage: use.MAP_READ | use.COPY_DST });
  device.queue.writeBuffer(block, 0, new Uint8Array(uniforms));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }] });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer: block } }] }));
  pass.draw(3);
  pass.end();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: row }, [width, height]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return btoa(Array.from(new Uint8Array(buffer.getMappedRange()), b => String.fromCharCode(b)).join(""));
}"""


class WebGpu:
    """Both runners give (height, width, 4) floats, top row first, for the bytes of the uniforms."""

    def __init__(self, folder):
        self.browser = Browser(folder / "profile", WEBGPU_FLAGS)
        (folder / "empty.html").write_text("<!doctype html>")
        self.browser.open((folder / "empty.html").as_uri())

    def __call__(self, code, width, height, uniforms):
        arguments = json.dumps([code, width, height, list(uniforms)])
        answer = self.browser.run(f"({DRAW})(...{arguments})")
        assert isinstance(answer, str), answer
        return np.frombuffer(base64.b64decode(answer), "<f4").reshape(height, -1, 4)[:, :width]

    def close(self):
        self.browser.close()


class Glslang:
    def __init__(self, folder):
        self.folder = folder

    def tool(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def __call__(self, code, width, height, uniforms):
        (self.folder / "shader.hlsl").write_text(code)
        self.tool(*"glslangValidator -D -V -S frag -e main shader.hlsl -o shader.spv".split())
        shader = Shader(self.tool(*"spirv-cross --version 450 shader.spv".split()))
        shader.set_block(bytes(uniforms).ljust(1024, b"\0"))
        # OpenGL's first row is the one whose position is 0, as Direct3D's is.
        return shader.values(width, height)

    def close(self):
        pass
