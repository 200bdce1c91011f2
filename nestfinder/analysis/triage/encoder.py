"""The pretrained model that puts photos and captions into one space, and the cache before it."""

import hashlib
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory

from nestfinder import __version__, progress
from nestfinder.analysis.triage.pictures import decode
from nestfinder.errors import OptionError, import_extra
from nestfinder.schema import Floats

#: Weights in other formats can run code as they load.
MODEL_FILES = ["*.json", "*.model", "*.txt", "*.safetensors"]
#: The insect is often small and near the middle, so a second view has this share of the short side.
CLOSE_UP = 0.75


class Encoder:
    """A model of the SigLIP or CLIP kind. It is loaded only when the cache lacks something."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = _fetch(name)
        files = [(one.name, one.stat()) for one in sorted(self._folder.iterdir())]
        self._identity = (__version__, [(n, stat.st_size, stat.st_mtime_ns) for n, stat in files])
        try:
            cache = import_extra("platformdirs", "photos").user_cache_path("nestfinder")
            self._recall = Memory(cache, verbose=0).cache(_recall, ignore=["compute"])
        except OSError:  # A home that cannot be written to costs only time.
            self._recall = _recall

    def photo(self, content: bytes) -> Floats:
        """A photo's unit vector. Each is embedded alone, so no other photo can change it."""
        with _quiet():
            key = (self._identity, hashlib.sha256(content).hexdigest())
            return self._recall(key, lambda: self._embed_photo(decode(content)))

    def captions(self, texts: Sequence[str]) -> Floats:
        """The captions' mean direction, so long that its product with a photo's is a logit."""
        with _quiet():
            return self._recall((self._identity, texts), lambda: self._embed_captions(texts))

    def _embed_photo(self, picture: Any) -> Floats:
        from PIL import ImageOps

        model, prepare = self._loaded
        side = max(round(CLOSE_UP * min(picture.size)), 1)
        left, top = ((length - side) // 2 for length in picture.size)
        views = [picture, ImageOps.mirror(picture.crop((left, top, left + side, top + side)))]
        given = prepare(images=views, input_data_format="channels_last", return_tensors="pt")
        return _direction(model.get_image_features(**given))

    def _embed_captions(self, texts: Sequence[str]) -> Floats:
        model, prepare = self._loaded
        # SigLIP was trained on lower case, padded to its full length.
        length = model.config.text_config.max_position_embeddings
        lower = [text.lower() for text in texts]
        given = prepare(text=lower, padding="max_length", max_length=length, return_tensors="pt")
        return _direction(model.get_text_features(**given)) * model.logit_scale.exp().item()

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import_extra("torch", "photos")
        transformers = import_extra("transformers", "photos")
        bars = transformers.logging.is_progress_bar_enabled()
        transformers.logging.disable_progress_bar()
        try:
            how = {"pretrained_model_name_or_path": self._folder, "trust_remote_code": False}
            model = transformers.AutoModel.from_pretrained(
                **how, use_safetensors=True, dtype="float32"
            )
            prepare = transformers.AutoProcessor.from_pretrained(**how)
        except Exception as error:  # Each of its files fails in a way of its own.
            raise _refusal(self.name, "cannot be loaded", error) from error
        finally:
            if bars:
                transformers.logging.enable_progress_bar()
        if not hasattr(model, "logit_scale"):
            raise OptionError(
                f"The image model {self.name} does not match photos with captions. "
                "Give --photo-model one of the SigLIP or CLIP kind."
            )
        return model.eval().requires_grad_(False), prepare


def _recall(key: Any, compute: Callable[[], Floats]) -> Floats:
    return compute()


def _direction(output: Any) -> Floats:
    vectors = output.pooler_output.numpy().astype(float)
    mean = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(axis=0)
    return mean / np.linalg.norm(mean)


def _fetch(name: str) -> Path:
    """The model's folder: the one named, or Hugging Face's copy, which is downloaded once."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    hub = import_extra("huggingface_hub", "photos")
    progress.announce("Fetching the image model, which takes minutes the first time")
    try:
        with _quiet(), import_extra("huggingface_hub.utils", "photos").disable_progress_bars():
            return Path(hub.snapshot_download(name, allow_patterns=MODEL_FILES))
    except Exception as error:  # The network's errors have no common class.
        raise _refusal(name, "is no folder, and Hugging Face did not send it", error) from error


def _refusal(name: str, what: str, error: Exception) -> OptionError:
    detail = str(error).strip().partition("\n")[0]
    return OptionError(
        f"The image model {name} {what} ({detail}). Check the name and the network, "
        "or give --photo-model a folder with a SigLIP or CLIP model in safetensors."
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep the model libraries' remarks off the user's terminal."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
