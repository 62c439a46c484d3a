"""Keras networks, the optimiser that trains them, and their export to NumPy."""

import os
from collections.abc import Callable

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")  # small matrices: cores serve better on separate networks

import keras
import numpy as np
import tensorflow as tf

from ..network import Network
from ..parameters import Array

_REFRESH = 40  # steps between updates of the optimiser's eigenbases
_QUADRATIC_BELOW = 0.005  # dex; the loss is linear in larger errors


class Regressor:
    """A Keras model of the form of :class:`cue.network.Network`, with standardised inputs and outputs."""

    def __init__(self, inputs: Array, targets: Array, width: int, depth: int, rng: np.random.Generator) -> None:
        self.centre, self.spread = inputs.mean(0), inputs.std(0) + 1e-9
        self.level, self.scale = np.median(targets, axis=0), np.sqrt(0.5 * targets.std(0))
        state = entry = keras.Input((inputs.shape[1],))
        for seed in rng.integers(2**31, size=depth).tolist():
            start = keras.initializers.LecunNormal(seed)
            state = keras.layers.Dense(width, lambda z: keras.ops.silu(z), kernel_initializer=start)(state)
        last = keras.layers.Dense(targets.shape[1], kernel_initializer="zeros")
        self.model = keras.Model(entry, last(keras.layers.Concatenate()([state, entry])))

    def _standard(self, inputs: Array) -> Array:
        return ((inputs - self.centre) / self.spread).astype(np.float32)

    def __call__(self, inputs: Array) -> Array:
        return np.asarray(self.model(self._standard(inputs))) * self.scale + self.level

    def fit(
        self,
        data: tuple[Array, Array, Array],
        steps: int,
        batch: int,
        rate: float,
        decay: float,
        rng: np.random.Generator,
        advance: Callable[[int], object],
    ) -> None:
        """Train on ``(inputs, targets, weights)``, with a learning rate that falls from ``rate`` to zero."""
        inputs, targets, weights = data
        table = np.hstack([self._standard(inputs), targets - self.level, weights], dtype=np.float32)
        sizes, scale = [part.shape[1] for part in data], self.scale.astype(np.float32)
        variables = [variable.value for variable in self.model.trainable_variables]
        optimisers = [_Soap(kernel, bias) for kernel, bias in zip(variables[::2], variables[1::2], strict=True)]

        @tf.function
        def run(batches: tf.Tensor, first: tf.Tensor) -> None:
            for offset in tf.range(_REFRESH):
                x, y, w = tf.split(batches[offset], sizes, axis=1)
                with tf.GradientTape() as tape:
                    error = self.model(x) * scale - y
                    loss = 100 * tf.reduce_mean(w * tf.sqrt(error * error + _QUADRATIC_BELOW**2))
                slopes = tape.gradient(loss, variables)
                step = first + tf.cast(offset + 1, tf.float32)
                now = rate * tf.minimum(step / 100, 1.0) * tf.maximum(1 - step / steps, 0.0)
                for optimiser, kernel, bias in zip(optimisers, slopes[::2], slopes[1::2], strict=True):
                    optimiser.step(tf.concat([kernel, bias[None]], 0), step, now, decay)

        for first in range(0, steps, _REFRESH):
            run(table[rng.integers(len(table), size=(_REFRESH, batch))], tf.constant(first, tf.float32))
            for optimiser in optimisers:
                optimiser.refresh()
            advance(min(_REFRESH, steps - first))

    def export(self) -> Network:
        """The same function in double-precision NumPy, on inputs and outputs in their own units."""
        values = [array.astype(float) for array in self.model.get_weights()]
        layers = [np.vstack(pair) for pair in zip(values[::2], values[1::2], strict=True)]
        for layer in (layers[0], layers[-1]):
            direct = layer[-1 - len(self.centre) : -1]
            direct /= self.spread[:, None]
            layer[-1] -= self.centre @ direct
        output = layers[-1] * self.scale
        output[-1] += self.level
        return Network(tuple(layer / 2 for layer in layers[:-1]), output)


class _Soap:
    """Adam in the eigenbasis of one layer's gradient covariances (SOAP; Vyas et al. 2024)."""

    def __init__(self, kernel: tf.Variable, bias: tf.Variable) -> None:
        self.kernel, self.bias = kernel, bias
        shape = (kernel.shape[0] + 1, kernel.shape[1])
        self.mean, self.square = tf.Variable(tf.zeros(shape)), tf.Variable(tf.zeros(shape))
        self.covariances = [tf.Variable(tf.zeros((size, size))) for size in shape]
        self.bases = [tf.Variable(tf.eye(size)) for size in shape]

    def step(self, slope: tf.Tensor, count: tf.Tensor, rate: tf.Tensor, decay: float) -> None:
        left, right = self.bases
        self.covariances[0].assign(0.99 * self.covariances[0] + tf.matmul(slope, slope, transpose_b=True))
        self.covariances[1].assign(0.99 * self.covariances[1] + tf.matmul(slope, slope, transpose_a=True))
        mean = self.mean.assign(0.95 * self.mean + 0.05 * slope)
        rotated = tf.matmul(left, slope, transpose_a=True) @ right
        square = self.square.assign(0.99 * self.square + 0.01 * rotated * rotated)
        move = tf.matmul(left, mean, transpose_a=True) @ right / (tf.sqrt(square / (1 - 0.99**count)) + 1e-8)
        move = tf.matmul(left @ move, right, transpose_b=True)
        self.kernel.assign_sub(rate * (move[:-1] + decay * self.kernel))
        self.bias.assign_sub(rate * (move[-1] + decay * self.bias))

    def refresh(self) -> None:
        for basis, covariance in zip(self.bases, self.covariances, strict=True):
            basis.assign(np.linalg.eigh(covariance.numpy())[1])
