"""Components that each break one rule of the conformance kit."""

import os
import pickle
import zlib
from dataclasses import replace

import numpy as np
import pydantic
from lab_components import Dip, Linear, LostLight, Mirror, Probe, Toy

import exolab


class Incomplete:
    Options = Mirror.Options

    def __init__(self, options):
        pass


class LossyOptions(Dip):
    class Options(Dip.Options):
        rate: float = 0.123

        @pydantic.field_serializer("rate")
        def _rounded(self, rate):
            return round(rate, 1)


class Unseeded(Dip):
    def fit(self, *arguments, **keywords):
        super().fit(*arguments, **keywords)
        self.levels += 1e-3 * np.random.default_rng().random()


class Overconfident(Dip):
    def score(self, curves):
        return 3 * super().score(curves)


class Meddling(Dip):
    def score(self, curves):
        curves.flux[:] += 1e-6
        return super().score(curves)


class Relative(Dip):
    def score(self, curves):
        scores = super().score(curves)
        return scores / scores.sum()


class Forgetful(Dip):
    def load(self, folder):
        self.levels = np.array([100.0, 200.0])


class Pickling(Dip):
    def save(self, folder):
        (folder / "model").write_bytes(pickle.dumps(self.levels))

    def load(self, folder):
        self.levels = pickle.loads((folder / "model").read_bytes())


class Compressing(Dip):
    """Its pickle names no class, and does not look like one."""

    loads = staticmethod(pickle.loads)

    def save(self, folder):
        (folder / "model").write_bytes(zlib.compress(pickle.dumps(self.levels.tolist())))

    def load(self, folder):
        self.levels = np.array(self.loads(zlib.decompress((folder / "model").read_bytes())))


class CompressingLikeJoblib(Compressing):
    loads = staticmethod(pickle._loads)


class Trusting(Dip):
    def load(self, folder):
        self.levels = np.load(folder / "levels.npy", allow_pickle=True)


class Torching(Dip):
    weights_only = False

    def save(self, folder):
        import torch

        torch.save({"levels": torch.from_numpy(self.levels)}, folder / "model.pt")

    def load(self, folder):
        import torch

        saved = torch.load(folder / "model.pt", weights_only=self.weights_only)
        self.levels = saved["levels"].numpy()


class Homebound(Probe):
    def run(self, *, seed, log):
        return {"process": os.getpid()}


class Resultless(Probe):
    def run(self, *, seed, log):
        return 1


class Sequential(Toy):
    def simulate(self, seed, indices, *, windowed):
        return super().simulate(seed, np.arange(len(indices)), windowed=windowed)


class SeedBlind(Toy):
    def simulate(self, seed, indices, *, windowed):
        return super().simulate(0, indices, windowed=windowed)


class TwoFaced(Toy):
    def simulate(self, seed, indices, *, windowed):
        return super().simulate(seed * 2 + windowed, indices, windowed=windowed)


class Undecided(LostLight):
    def judge(self, curve, context):
        return exolab.Judgement(has_moon=False, statistic=np.nan)


class Shortening(Mirror):
    def transform(self, curves):
        return replace(curves, flux=curves.flux[:, 1:])


class Fragile(Linear):
    def predict(self, features):
        return features.to_numpy() @ self.weights * np.nan


class Unreduced(Incomplete):
    def __call__(self, targets, logits, features):
        return (targets - logits) ** 2
