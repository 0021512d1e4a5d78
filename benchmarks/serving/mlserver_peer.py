"""An MLServer runtime over scikit-learn, with a tensor for each column. It runs in MLServer's environment."""

from pathlib import Path

import numpy as np
from mlserver import MLModel
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceRequest, InferenceResponse

from benchmarks.serving.peer_model import PeerModel


class Runtime(MLModel):
    async def load(self) -> bool:
        self._model = PeerModel(Path(self.settings.parameters.uri), lambda estimator: estimator.predict)
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        answer = self._model.predict({tensor.name: np.array(tensor.data.root) for tensor in payload.inputs})
        outputs = [NumpyCodec.encode_output(name, cells) for name, cells in answer.items()]
        return InferenceResponse(model_name=self.name, outputs=outputs)
