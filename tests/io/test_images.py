"""Picture files, read and written, against Pillow and ffmpeg."""

import io
import re
import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from support import load_picture, to_linear

# The camera looks at the middle of the panorama, so each corner of the picture shows one quarter.
VIEWER = """
camera([0, 0, 0], target: [0, 0, -1], fov: 90deg)
render(tonemap: "none", samples: 1, exposure: {exposure})
background("{name}")
sphere(0.001).translate(z: -9)
"""
COLORS = np.array([[[200, 30, 90], [20, 140, 250]], [[128, 128, 128], [250, 220, 10]]], np.uint8)
GREYS = np.array([[10, 90], [170, 250]], np.uint8)


def quarters(values):
    return values.repeat(32, axis=0).repeat(64, axis=1)


def corners_seen(sdfc, name, exposure=1):
    return sdfc.render(VIEWER.format(name=name, exposure=exposure), size="16x16")[::15, ::15]


def convert(sdfc, name, *arguments):
    """Has ffmpeg write the kinds that Pillow cannot."""
    Image.fromarray(quarters(COLORS)).save(sdfc.folder / "source.png")
    command = ["ffmpeg", "-v", "error", "-i", "source.png", *arguments, name]
    subprocess.run(command, cwd=sdfc.folder, check=True, stdin=subprocess.DEVNULL)


def save_hdr(path, light, header="", order="-Y 64 +X 128"):
    """Run-length encoded rows, as Radiance writes them. Each half of a row is one run."""
    exponent = np.ceil(np.log2(light.max(axis=2, keepdims=True)) + 1e-9)
    rgbe = np.concatenate([np.round(light / 2**exponent * 256), exponent + 128], axis=2).astype(
        int
    )
    rows = [
        [2, 2, 0, 128] + [byte for i in range(4) for half in row for byte in (128 + 64, half[i])]
        for row in rgbe.repeat(32, axis=0)
    ]
    text = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n{header}\n{order}\n"
    path.write_bytes(text.encode() + bytes(sum(rows, [])))


def save_exr(path, light, *arguments):
    """`light` has one, three or four channels. ffmpeg takes them as planes of G, B, R and A."""
    count = light.shape[2]
    planes = quarters(light).transpose(2, 0, 1)[[1, 2, 0, 3][:count] if count > 1 else [0]]
    layout = {1: "grayf32le", 3: "gbrpf32le", 4: "gbrapf32le"}[count]
    command = f"ffmpeg -v error -f rawvideo -pixel_format {layout} -video_size 128x64 -i -".split()
    subprocess.run([*command, *arguments, path], input=planes.astype("<f4").tobytes(), check=True)


def values_seen(sdfc, expression):
    """The numbers that an expression of `uv` gives in the middle of each quarter."""
    script = (
        f"for (v in [0.75, 0.25], u in [0.25, 0.75]) {{ let uv = [u, v]; print({expression}) }}"
    )
    return np.array(re.findall(r"[-\d.e]+", sdfc.check(script)), float).reshape(2, 2, -1)


@pytest.mark.parametrize(
    "name, mode, options",
    [
        ("a.png", "RGB", {}),
        ("a.png", "RGBA", {}),
        ("a.png", "P", {"bits": 2}),
        ("a.jpg", "RGB", {"quality": 98}),
        ("a.jpg", "RGB", {"quality": 98, "progressive": True}),
        ("a.jpg", "CMYK", {"quality": 98}),
        ("a.webp", "RGB", {"lossless": True}),
        ("really a png é.JPG", "RGB", {"format": "png"}),
    ],
)
def test_colour_pictures_load(sdfc, name, mode, options):
    picture = Image.fromarray(quarters(COLORS)).convert(mode, palette=Image.Palette.ADAPTIVE)
    picture.save(sdfc.folder / name, **options)
    assert np.abs(corners_seen(sdfc, name) - COLORS).max() <= (2 if name == "a.jpg" else 0)


@pytest.mark.parametrize("name, mode", [("a.png", "L"), ("a.png", "LA"), ("a.jpg", "L")])
def test_grey_pictures_load(sdfc, name, mode):
    Image.fromarray(quarters(GREYS)).convert(mode).save(sdfc.folder / name, quality=100)
    assert np.array_equal(corners_seen(sdfc, name), np.dstack([GREYS] * 3))


@pytest.mark.parametrize("arguments", ["-pix_fmt rgb48be", "-pix_fmt rgba64be", "-flags +ildct"])
def test_deep_and_interlaced_pictures_load(sdfc, arguments):
    convert(sdfc, "a.png", *arguments.split())
    assert np.abs(corners_seen(sdfc, "a.png") - COLORS).max() <= 1


def test_sixteen_bits_are_all_kept(sdfc):
    dark = np.array([[20, 60], [120, 250]], np.uint16)
    Image.fromarray(quarters(dark)).save(sdfc.folder / "a.png")
    seen = to_linear(corners_seen(sdfc, "a.png", exposure=3000)[..., 0])
    assert np.allclose(seen, dark / 65535 * 3000 / 12.92, rtol=0.02)


def test_radiance_keeps_light_beyond_white(sdfc):
    light = 40 * to_linear(COLORS)
    save_hdr(sdfc.folder / "a.hdr", light)
    assert np.allclose(to_linear(corners_seen(sdfc, "a.hdr", 1 / 40)), light / 40, atol=0.01)


@pytest.mark.parametrize("share", [0, 0.01, 0.3, 0.7, 0.98])
@pytest.mark.parametrize("name", ["a.png", "a.jpg", "progressive.jpg", "a.hdr", "a.webp", "a.exr"])
def test_a_picture_that_is_cut_short_is_an_error(sdfc, name, share):
    path = sdfc.folder / name
    if name == "a.hdr":
        save_hdr(path, to_linear(COLORS))
    elif name == "a.exr":
        save_exr(path, to_linear(COLORS))
    else:
        noise = np.random.default_rng(1).integers(0, 256, (64, 64, 3), dtype=np.uint8)
        Image.fromarray(noise).save(path, progressive=name == "progressive.jpg")
    whole = path.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    errors = sdfc.error(VIEWER.format(name=name, exposure=1))
    assert "scene.sdf:4:" in errors and name in errors


def test_a_jpeg_that_stops_early_but_ends_properly_is_an_error(sdfc):
    noise = np.random.default_rng(1).integers(0, 256, (64, 64, 3), dtype=np.uint8)
    Image.fromarray(noise).save(sdfc.folder / "a.jpg")
    sdfc.write((sdfc.folder / "a.jpg").read_bytes()[:-500] + b"\xff\xd9", "a.jpg")
    assert "cut short" in sdfc.error(VIEWER.format(name="a.jpg", exposure=1))


def test_a_png_with_a_changed_byte_is_an_error(sdfc):
    Image.fromarray(COLORS).convert("P").save(sdfc.folder / "a.png")
    data = bytearray((sdfc.folder / "a.png").read_bytes())
    data[data.index(b"PLTE") + 5] ^= 1
    sdfc.write(bytes(data), "a.png")
    assert "damaged" in sdfc.error(VIEWER.format(name="a.png", exposure=1))


@pytest.mark.parametrize(
    "name, orientation", [*(("a.jpg", i) for i in range(10)), ("a.png", 6), ("a.webp", 7)]
)
def test_a_photograph_is_turned_as_a_viewer_turns_it(sdfc, name, orientation):
    exif = Image.Exif()
    exif[0x112], exif.endian = orientation, "<>"[orientation % 2]
    Image.fromarray(quarters(COLORS)).save(sdfc.folder / name, quality=98, lossless=True, exif=exif)
    with Image.open(sdfc.folder / name) as picture:
        upright = np.asarray(ImageOps.exif_transpose(picture), dtype=int)
    assert np.abs(corners_seen(sdfc, name) - upright[[0, -1]][:, [0, -1]]).max() <= 1


def test_radiance_undoes_its_exposures(sdfc):
    save_hdr(sdfc.folder / "a.hdr", 6 * to_linear(COLORS), "EXPOSURE=2\nEXPOSURE= 3.0e+00\n")
    assert np.allclose(values_seen(sdfc, 'image("a.hdr", uv)'), to_linear(COLORS), atol=0.01)


@pytest.mark.parametrize(
    "order, turn",
    [
        ("+Y 64 +X 128", np.flipud),
        ("-Y 64 -X 128", np.fliplr),
        ("+X 64 +Y 128", np.rot90),
        ("-X 64 -Y 128", lambda values: np.rot90(values, -1)),
    ],
)
def test_radiance_rows_may_run_any_way(sdfc, order, turn):
    save_hdr(sdfc.folder / "a.hdr", to_linear(COLORS), order=order)
    assert np.allclose(values_seen(sdfc, 'image("a.hdr", uv)'), turn(to_linear(COLORS)), atol=0.01)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    "arguments, scale", [("-compression zip16", 1e6), ("-compression rle -format half", 100)]
)
def test_openexr_keeps_its_range(sdfc, channels, arguments, scale):
    light = scale * to_linear(COLORS)[..., :channels]
    save_exr(sdfc.folder / "a.exr", light, *arguments.split())
    assert np.allclose(values_seen(sdfc, 'image("a.exr", uv)'), light, rtol=1e-3)


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.exr"])
def test_alpha_is_read_and_hidden_colours_are_not(sdfc, name):
    alpha = np.array([[[255], [0]], [[51], [204]]], np.uint8)
    light, share = to_linear(COLORS), alpha / 255
    if name == "a.exr":
        save_exr(sdfc.folder / name, np.dstack([light * share, share]))
    else:
        Image.fromarray(quarters(np.dstack([COLORS, alpha]))).save(
            sdfc.folder / name, lossless=True
        )
    seen = values_seen(
        sdfc, f'image("{name}", uv), image("{name}", uv, over: 0.5), image_alpha("{name}", uv)'
    )
    expected = [np.where(alpha > 0, light, 1), light * share + 0.5 * (1 - share), share]
    assert np.allclose(seen, np.dstack(expected), atol=1e-5)


def test_a_hidden_colour_does_not_fringe_an_edge(sdfc):
    Image.fromarray(np.uint8([[[0, 0, 255, 255], [255, 0, 0, 0]]])).save(sdfc.folder / "a.png")
    assert sdfc.check('print(image("a.png", [0.5, 0.5], over: 0))') == "[0, 0, 0.5]\n"


def png_chunks(**chunks):
    info = PngImagePlugin.PngInfo()
    for name, numbers in chunks.items():
        info.add(name.encode(), b"".join(struct.pack(">I", round(n * 1e5)) for n in numbers))
    return info


@pytest.mark.parametrize("gamma", [1, 1 / 1.8, 1 / 2.2])
def test_a_png_has_its_own_gamma(sdfc, gamma):
    Image.fromarray(quarters(COLORS)).save(sdfc.folder / "a.png", pnginfo=png_chunks(gAMA=[gamma]))
    expected = to_linear(COLORS) if gamma == 1 / 2.2 else (COLORS / 255) ** (1 / gamma)
    assert np.allclose(values_seen(sdfc, 'image("a.png", uv)'), expected, atol=1e-4)


def test_a_png_has_its_own_primaries(sdfc):
    display_p3 = png_chunks(cHRM=[0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06])
    to_srgb = [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
    Image.fromarray(quarters(COLORS)).save(sdfc.folder / "a.png", pnginfo=display_p3)
    expected = np.clip(to_linear(COLORS) @ np.transpose(to_srgb), 0, 1)
    assert np.allclose(values_seen(sdfc, 'image("a.png", uv)'), expected, atol=0.006)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp"])
def test_a_colour_profile_is_honoured(sdfc, name):
    """The profile is that of sRGB with red and blue swapped."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = re.sub(b"[rb]XYZ", lambda tag: b"bXYZ" if tag[0] == b"rXYZ" else b"rXYZ", profile)
    picture = Image.fromarray(quarters(COLORS))
    picture.save(sdfc.folder / name, icc_profile=swapped, quality=98, lossless=True)
    assert np.abs(corners_seen(sdfc, name) - COLORS[..., ::-1]).max() <= 2
    picture.save(sdfc.folder / name, icc_profile=profile[:150], quality=98, lossless=True)
    assert np.abs(corners_seen(sdfc, name) - COLORS).max() <= 2


@pytest.mark.parametrize("name", ["color", "normal", "steps", "depth"])
def test_only_colours_are_tagged_as_srgb(sdfc, name):
    arguments = ["-o", "-", "--format", "png", "--size", "8x8", "--pass", name]
    with Image.open(
        io.BytesIO(sdfc(sdfc.write("sphere(1)"), *arguments, text=False).stdout)
    ) as png:
        assert ("srgb" in png.info) == (name == "color")


def test_another_format_is_named_as_such(sdfc):
    Image.fromarray(COLORS).save(sdfc.folder / "a.bmp")
    assert "not a PNG, JPEG, WebP" in sdfc.error(VIEWER.format(name="a.bmp", exposure=1))


@pytest.mark.parametrize("height, message", [(8192, "damaged"), (8193, "past the limit")])
def test_a_picture_past_the_limit_is_refused_by_its_header(sdfc, height, message):
    header = b"IHDR" + struct.pack(">IIBBBBB", 16384, height, 8, 0, 0, 0, 0)
    start = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header))
    sdfc.write(start + b"\0\0\0\0IDAT", "a.png")
    assert message in sdfc.error(VIEWER.format(name="a.png", exposure=1))


def test_png_and_jpeg_hold_the_same_picture(sdfc):
    png = sdfc.render("sphere(1).plastic(#d9482b)", size="961x541")
    with Image.open(sdfc.folder / "picture.png") as picture:
        assert picture.mode == "RGB"
        picture.verify()
    sdfc("scene.sdf", "-o", "a.jpg", "--size", "961x541")
    assert np.abs(load_picture(sdfc.folder / "a.jpg") - png).mean() < 1.5


def test_transparency_is_kept_in_png_and_white_in_jpeg(sdfc):
    sdfc.render(
        "render(transparent: true)\ncamera([0, 0, 5])\nambient(1)\nsphere(1).matte(#d9482b)"
    )
    with Image.open(sdfc.folder / "picture.png") as picture:
        assert (picture.getpixel((0, 0))[3], picture.getpixel((80, 45))[3]) == (0, 255)
        expected = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    assert "white" in sdfc("scene.sdf", "-o", "a.jpg", "--size", "160x90").stderr
    assert np.abs(load_picture(sdfc.folder / "a.jpg") - np.asarray(expected)[..., :3]).mean() < 1


def test_depth_has_sixteen_bits(sdfc):
    script = sdfc.write("camera([0, 0, 5])\nrender(depth: 10)\nsphere(1)")
    sdfc(script, "-o", "a.png", "--pass", "depth", "--size", "91x91", "--samples", 1)
    with Image.open(sdfc.folder / "a.png") as picture:
        depth = np.asarray(picture)
    assert depth[45, 45] == pytest.approx(0.6 * 65535, abs=20)
    assert len(np.unique(depth // 256)) * 4 < len(np.unique(depth))
