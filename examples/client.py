"""Dogbone from Python. Set DOGBONE_URL, and DOGBONE_API_KEY if the server asks for one."""

import io
import os
import time
from pathlib import Path
from typing import Any

import httpx
import numpy as np

client = httpx.Client(
    base_url=os.environ.get("DOGBONE_URL", "http://127.0.0.1:8000") + "/v1",
    headers={"X-API-Key": os.environ.get("DOGBONE_API_KEY", "")},
    timeout=60,
)


def call(path: str, **request: Any) -> Any:
    """Waits its turn at a busy server, and passes on its warnings and its reason for a refusal."""
    for _ in range(5):
        response = client.post(path, **request)
        if "Retry-After" not in response.headers:
            break
        time.sleep(float(response.headers["Retry-After"]))
    answer = response.json()
    if response.is_error:
        raise SystemExit(answer["detail"])
    for warning in answer["warnings"]:
        print("Warning:", warning)
    return answer


alloys = {"alloy": ["Mg-6Zn-0.5Zr", "Mg-10Gd-3Y-0.5Zr"], "route": "extruded", "aged": False}
answer = call("/alloy/magnesium/predict", json=alloys)
for row in zip(
    answer["alloy"], answer["uts_mpa"], answer["uts_mpa_low"], answer["uts_mpa_high"], strict=True
):
    print("{}: UTS {:.0f} MPa, 90% interval {:.0f} to {:.0f}".format(*row))

designs = Path(__file__).parent / "data" / "repair-designs-simulated.csv"
answer = call("/repair/al2024-simulated/predict?bending_restrained=true", content=designs.read_bytes())
print(f"Best of {len(answer['nsif'])} repairs: NSIF {min(answer['nsif']):.3f}")

# A long signal travels fastest as npy.
signal = io.BytesIO()
np.save(signal, np.array([-2.0, 1, -3, 5, -1, 3, -4, 4, -2]))
answer = call("/fatigue/rainflow", content=signal.getvalue(), params={"sn_exponent": 5})
print(f"Equivalent amplitude: {answer['equivalent_amplitude'][0]:.4f}")
