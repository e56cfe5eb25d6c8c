"""Runs Lightning's trainer on bags of learners."""

import logging
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import LambdaCallback

from hazecast.messages.errors import InputError
from hazecast.models.lstm.bag import Bag, BagData
from hazecast.models.lstm.hardware import on_this_machine
from hazecast.models.lstm.kernels import any_number_of_learners
from hazecast.models.lstm.module import SinLstm
from hazecast.models.lstm.settings import Training

# Lightning would describe the hardware anew for every bag.
logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)


def train_bags(
    bags: Sequence[BagData], training: Training, after_epoch: Callable[[], None] = lambda: None
) -> list[Bag]:
    """Train all the learners of these bags together."""
    training = on_this_machine(training)
    module = SinLstm(bags, training)
    with warnings.catch_warnings(), any_number_of_learners():
        # Lightning's advice on optimisers and data loaders does not apply to this module.
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        Trainer(
            accelerator=training.device,
            devices=1,
            max_epochs=training.max_epochs,
            callbacks=[LambdaCallback(on_train_epoch_end=lambda *_: after_epoch())],
            barebones=True,
            inference_mode=False,  # Validation then shares the kernels compiled for training.
        ).fit(module)
    trained = module.trained_bags()
    if not all(np.isfinite(bag.validation_loss[:, 0]).all() for bag in trained):
        raise InputError("The LSTM's loss is not finite. Lower lstm.training.learning_rate.")
    return trained
