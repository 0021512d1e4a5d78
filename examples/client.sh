#!/bin/sh
# Dogbone from curl. Set DOGBONE_URL, and DOGBONE_API_KEY if the server asks for one.
set -eu
url="${DOGBONE_URL:-http://127.0.0.1:8000}/v1"
data="$(dirname "$0")/data"

# A busy server answers 503 with Retry-After, which --retry honours.
call() {
  curl --silent --show-error --fail-with-body --retry 3 --header "X-API-Key: ${DOGBONE_API_KEY:-}" "$@"
}

echo "Tensile strength of one alloy, in MPa:"
call "$url/alloy/magnesium/predict?alloy=Mg-6Zn-0.5Zr&route=extruded&aged=false&only=uts_mpa"

printf '\nStrain at two stresses:\n'
call "$url/strain/niti-simulated/predict" \
  --data '{"stress_mpa": [200, 300], "cycle": 150, "loading": true, "frequency_hz": 0.5}'

# --data would strip the line ends from a file; --data-binary sends it as it is.
printf '\n\nA table of repairs, answered into repairs.csv\n'
call "$url/repair/al2024-simulated/predict?bending_restrained=true&format=csv" \
  --data-binary "@$data/repair-designs-simulated.csv" --output repairs.csv
