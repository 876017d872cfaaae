import io

import numpy as np
import pytest
from PIL import Image

from fer_bench.core import images
from fer_bench.datasets.drawing import draw_face

GREY = draw_face("a", "anger").image[:, 20:]


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("mode", "kind"), [("P", "TIFF"), ("P", "PNG"), ("RGBA", "PNG"), ("RGB", "BMP"), ("CMYK", "TIFF")]
)
def test_lossless_forms_give_the_same_greys(mode, kind):
    assert (images.read_grey(saved(Image.fromarray(GREY).convert(mode), kind)) == GREY).all()


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bits(kind):
    assert (images.read_grey(saved(Image.fromarray(GREY.astype(np.uint16) * 257), kind)) == GREY).all()


def test_cmyk_and_rotated_jpegs():
    exif = Image.Exif()
    exif[0x0112] = 6
    rotated = saved(Image.fromarray(np.rot90(GREY)), "JPEG", quality=98, exif=exif)
    for data in (rotated, saved(Image.fromarray(GREY).convert("CMYK"), "JPEG", quality=98)):
        assert abs(images.read_grey(data).astype(int) - GREY).mean() < 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_truncated_files_are_refused(kind, share):
    data = saved(Image.fromarray(GREY), kind)
    with pytest.raises(images.UnreadableImage, match="truncated"):
        images.read_grey(data[: int(share * len(data))])


def test_a_header_that_declares_too_many_pixels_is_refused():
    with pytest.raises(images.UnreadableImage, match="120 megapixels"):
        images.read_grey(b"P5 40000 40000 255 ")
