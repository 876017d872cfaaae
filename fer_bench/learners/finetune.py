"""A pretrained backbone that is fine-tuned on the crops. PyTorch is imported only when it is used."""

from math import ceil
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from fer_bench.core.devices import DeviceSetting, choose_device, device_name, has_bfloat16
from fer_bench.core.errors import InputError, require_extra
from fer_bench.core.experiment import Resources
from fer_bench.core.regions import Layout
from fer_bench.core.rows import SelectedRows
from fer_bench.core.settings import Count, Positive, component
from fer_bench.learners.base import Classifier, StoredState
from fer_bench.networks.plans import FinetuningPlan
from fer_bench.networks.stored import network_from_state

_USUAL_EPOCHS = 8
_LEAST_STEPS = 150
_LARGEST_BATCH = 64
_SMALLEST_BATCH = 16
_STEPS_IN_A_SMALL_EPOCH = 32
"""A small set gets smaller batches, so that its epoch has about this many steps."""

_OUTSIDE_A_RUN = Resources(cache=False, progress=False)
_STATE = ("architecture_", "size_", "mean_", "std_", "sees_colour_", "weight_names_", "weights_")


@component
class Finetune(Classifier):
    """A backbone of timm's with a new last layer, trained with AdamW for a fixed number of epochs.

    No epoch is chosen on held-out images. The input is one grey or RGB map for each image, at the crop's size.

    Parameters
    ----------
    backbone : str
        The network's name in timm.
    pretrained : bool
        Whether training starts from the backbone's pretrained weights, whose first layer then stays as it is.
    epochs : int or "auto"
        With "auto" it is 8, or as many more as a small set needs for 150 steps.
    batch_size : int or "auto"
        With "auto" it is 64, or down to 16 for a set of under 2,048 images.
    learning_rate : float
        The highest learning rate of a layer, as a share of the root mean square of its first weights.
    augment : float
        The strength of the random turns, zooms, shifts and changes of lighting. At 0 there are none.
    mirror : bool
        Whether mirror images are trained on, and a prediction is the mean for an image and its mirror image.
    class_weight : {None, "balanced"}
        With "balanced", each class weighs the same in the loss.
    device : {"auto", "cpu", "cuda"}
    precision : {"auto", "float32", "bfloat16"}
        With "auto", training uses bfloat16 if the device has instructions for it. Predictions always use float32.
    """

    backbone: str = "timm/resnet18.a1_in1k"
    pretrained: bool = True
    epochs: Count | Literal["auto"] = "auto"
    batch_size: Annotated[int, Field(ge=2)] | Literal["auto"] = "auto"
    learning_rate: Positive = 0.025
    augment: Annotated[float, Field(ge=0, le=4)] = 1.0
    mirror: bool = True
    class_weight: Literal["balanced"] | None = None
    device: DeviceSetting = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    layout: Layout | None = None
    random_state: int = 0

    takes = "maps"
    embeds = True
    streams = True
    stored_state: ClassVar[StoredState] = {**Classifier.stored_state, **{name: name for name in _STATE}}

    _built = None
    """The network of the fitted weights, once a prediction has needed it."""

    def _initial_weights(self) -> str | None:
        """The digest of the pretrained weights. A backbone that is unknown or cannot be had is refused."""
        require_extra("deep", "timm", "classifier=finetune")
        from fer_bench.networks import backbones

        backbones.description(self.backbone, self.pretrained)
        return backbones.pretrained_digest(self.backbone) if self.pretrained else None

    def _in_bfloat16(self) -> bool:
        if self.precision == "auto":
            return has_bfloat16(choose_device(self.device))
        return self.precision == "bfloat16"

    def networks(self) -> dict[str, dict[str, str]]:
        facts = {
            "weights": self._initial_weights() or "random",
            "device": device_name(choose_device(self.device)),
            "precision": "bfloat16" if self._in_bfloat16() else "float32",
        }
        return {f"fine-tuned {self.backbone}": facts}

    def adapt_to_this_machine(self) -> None:
        require_extra("deep", "timm", "classifier=finetune")
        if self.device == "cuda":  # It needed a GPU to train, and needs none to predict.
            self.device = "auto"

    def _image_shape(self, X: np.ndarray) -> tuple[int, int, int]:
        shape: Any = X.shape[1:] if X.ndim == 4 else self.layout and self.layout.maps
        if not shape:
            raise InputError("classifier=finetune takes uint8 images of the shape (n, channels, height, width).")
        if shape[0] not in (1, 3):
            raise InputError(
                f"classifier=finetune takes one grey or colour picture of each face, and this crop and descriptor give "
                f"{shape[0]} maps. Use crop=face descriptor=pixels."
            )
        return shape

    def plan(self, image_shape: tuple[int, int, int], n_images: int, n_classes: int) -> FinetuningPlan:
        """The settings, with each `auto` settled for a training set of this size."""
        batch_size = self.batch_size
        if batch_size == "auto":
            batch_size = int(np.clip(n_images // _STEPS_IN_A_SMALL_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH))
        epochs = self.epochs
        if epochs == "auto":
            epochs = max(_USUAL_EPOCHS, ceil(_LEAST_STEPS / max(1, round(n_images / batch_size))))
        return FinetuningPlan(
            backbone=self.backbone,
            initial_weights=self._initial_weights(),
            image_shape=image_shape,
            n_classes=n_classes,
            epochs=epochs,
            batch_size=batch_size,
            learning_rate=self.learning_rate,
            augment=self.augment,
            mirror=self.mirror,
            balances_classes=self.class_weight == "balanced",
            device=choose_device(self.device),
            in_bfloat16=self._in_bfloat16(),
            seed=self.random_state,
        )

    def _train(self, rows: SelectedRows, y: np.ndarray, resources: Resources) -> None:
        plan = self.plan(self._image_shape(rows[:1]), len(rows), len(self.classes_))
        from fer_bench.networks.finetuning import finetune

        network = finetune(plan, rows, y, resources)
        self.architecture_ = network.architecture
        self.size_ = list(network.size)
        self.mean_ = network.mean
        self.std_ = network.std
        self.sees_colour_ = network.sees_colour
        self.weight_names_ = list(network.weights)
        self.weights_ = list(network.weights.values())
        self._built = None

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        self._train(SelectedRows.all_of(X), y, _OUTSIDE_A_RUN)

    def fit_streamed(self, rows: SelectedRows, y: Any, resources: Resources) -> Self:
        self.check_settings()
        self._train(rows, self._number_classes(y), resources)
        return self

    def _network(self) -> Any:
        from fer_bench.networks.frozen_timm import finetuned

        if self._built is None:
            self._built = finetuned(network_from_state(vars(self)), self.device)
        return self._built

    def _in_batches(self, function: Any, rows: SelectedRows, resources: Resources) -> np.ndarray:
        """The function's result for each image, or its mean for the image and the mirror image."""
        from fer_bench.networks.tensors import whole_machine

        shape = self._image_shape(rows[:1])
        results = []
        with whole_machine(resources.n_jobs):
            for batch in rows.batches():
                images = batch.reshape(-1, *shape)
                versions = [images, images[..., ::-1].copy()] if self.mirror else [images]
                results.append(np.mean([function(version) for version in versions], axis=0))
        return np.concatenate(results)

    def score_streamed(self, rows: SelectedRows, resources: Resources) -> np.ndarray:
        return self._in_batches(self._network().scores, rows, resources)

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        """The probabilities."""
        return self.score_streamed(SelectedRows.all_of(X), _OUTSIDE_A_RUN)

    def embed(self, X: np.ndarray) -> np.ndarray:
        """The input of the last layer."""
        return self._in_batches(self._network().embeddings, SelectedRows.all_of(X), _OUTSIDE_A_RUN)

    def working_bytes(self, n_rows: int, n_features: int) -> float:
        """Only one batch at a time is read."""
        return 0.0
