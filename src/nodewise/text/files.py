"""A sentence model's files: in a folder, or on the Hugging Face Hub. The only code that downloads."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nodewise.errors import InputError, option

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""The quickest first."""
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True)
class ModelFiles:
    name: str
    """On the Hub, or a folder's full path."""
    weights: Path
    tokenizer: Path
    first_token_pools: bool
    """Whether a text's vector is that of its first token, and not the mean of all."""

    @staticmethod
    def find(name: str) -> "ModelFiles":
        """A model that has been downloaded once is found without the network."""
        path = Path(name).expanduser()
        if path.is_dir():
            found = _in_folder(str(path.resolve()), path)
        elif path.exists() or not _HUB_NAME.fullmatch(name):
            raise InputError(
                f"The text model {name!r} is neither a folder nor a name such as OWNER/MODEL. "
                f"For the default model, end the arguments with {option('text_model', True)}."
            )
        else:
            found = _downloaded_before(name) or _in_folder(name, _download(name))
        if found is None:
            raise InputError(
                f"The text model {name!r} lacks {_TOKENIZER} or model.onnx. Choose one with ONNX weights, "
                "or export it with `optimum-cli export onnx` and give that folder."
            )
        return found

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(bytes([self.first_token_pools]))
        for path in (self.tokenizer, *sorted(self.weights.parent.glob(f"{self.weights.name}*"))):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:32]


def _in_folder(name: str, folder: Path) -> ModelFiles | None:
    weights = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        return None
    pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
    first_token = bool(pooling.get("pooling_mode_cls_token")) or pooling.get("pooling_mode") == "cls"
    return ModelFiles(name, weights, folder / _TOKENIZER, first_token)


def _downloaded_before(name: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    return _in_folder(name, Path(tokenizer).parent) if isinstance(tokenizer, str) else None


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, model_info

    try:
        held = [file.rfilename for file in model_info(name).siblings or ()]
        weights = next((file for file in _WEIGHTS if file in held), None)
        # The tokenizer comes last, so that a download that was cut short never looks whole.
        for file in held if weights else ():
            if file == _POOLING or file in (weights, f"{weights}_data"):
                hf_hub_download(name, file)
        return Path(hf_hub_download(name, _TOKENIZER)).parent
    except Exception as error:  # the Hub's client lets those of its HTTP library through
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(
            f"The text model {name!r} could not be downloaded ({cause}). Check the name and the network, "
            f"or give a folder that holds the model with {option('text_model', 'FOLDER')}."
        ) from error
