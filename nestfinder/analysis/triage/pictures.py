"""Photos as files: finding them inside their folder, and opening them upright and small."""

import io
import mimetypes
import unicodedata
import warnings
from base64 import b64encode
from collections import defaultdict
from pathlib import Path
from typing import Any

from nestfinder.errors import OptionError, import_extra

#: What cameras, phones and screenshots make. Pillow knows many more, which nobody sends.
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "GIF", "BMP", "TIFF")
MOST_BYTES = 200_000_000
WORKING_SIDE_PX = 1024
THUMBNAIL_SIDE_PX = 240


class Unusable(Exception):
    """Why a photo cannot be scored, in a few words. It is listed, and the run goes on."""


class Folder:
    """The files inside the photos folder. No name can lead to any other file."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        if not self.path.is_dir():
            raise OptionError(
                f"--photos is {path}, which is not a folder. Give the photos' folder."
            )
        self.files = sorted(
            file
            for file in self.path.rglob("*")
            if file.is_file() and file.resolve().is_relative_to(self.path)
        )
        self._by_name = defaultdict(list)
        for file in self.files:
            parts = _parts(str(file.relative_to(self.path)))
            self._by_name[parts[-1]].append((parts, file))

    def find(self, name: str) -> Path:
        """The one file whose path ends like this name, which may be from another computer."""
        wanted = _parts(name)
        if ".." in wanted:
            raise Unusable("outside the photos folder")
        fits = {
            file: (parts == wanted, shared, file.name in name)
            for parts, file in self._by_name.get(wanted[-1], [])
            if parts[-(shared := min(len(parts), len(wanted))) :] == wanted[-shared:]
        }
        if not fits:
            raise Unusable("not in the photos folder")
        best = max(fits.values())
        found, *others = (file for file, fit in fits.items() if fit == best)
        if others:
            raise Unusable("several files have this name")
        return found


def _parts(name: str) -> list[str]:
    """A path's parts, as Windows and macOS would compare them."""
    plain = unicodedata.normalize("NFC", name.strip()).casefold().replace("\\", "/")
    return plain.removeprefix("./").split("/")


def read_photo(path: Path) -> bytes:
    """The bytes of a file that may be a photo."""
    if (mimetypes.guess_type(path.name)[0] or "").startswith("video"):
        raise Unusable("a video")
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Unusable("too large")
        return path.read_bytes()
    except OSError as error:
        raise Unusable("cannot be opened") from error


def decode(content: bytes) -> Any:
    """The picture as it is meant to be seen, in RGB, and with nothing else from its file."""
    import_extra("pillow_heif", "photos").register_heif_opener()
    from PIL import Image, ImageOps

    Image.init()
    try:
        with warnings.catch_warnings(action="ignore"):
            formats = [name for name in FORMATS if name in Image.OPEN]
            picture: Any = Image.open(io.BytesIO(content), formats=formats)
            picture.draft(None, (WORKING_SIDE_PX, WORKING_SIDE_PX))
            if picture.mode == "I;16":
                picture = picture.point(lambda level: level / 257)
            picture = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise Unusable("too many pixels") from error
    except Exception as error:  # Pillow's decoders fail in many ways.
        raise Unusable("damaged, or not a photo") from error
    picture.thumbnail((WORKING_SIDE_PX, WORKING_SIDE_PX))
    plain = Image.new("RGB", picture.size, "white")
    plain.paste(picture, mask=picture)
    return plain


def thumbnail(path: Path) -> str:
    """A small copy without metadata, as a URL that holds it."""
    picture = decode(read_photo(path))
    picture.thumbnail((THUMBNAIL_SIDE_PX, THUMBNAIL_SIDE_PX))
    picture.save(saved := io.BytesIO(), "JPEG", quality=70)
    return "data:image/jpeg;base64," + b64encode(saved.getvalue()).decode()
