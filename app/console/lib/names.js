// A key of the API, such as `half_crack_mm`, in words and with its unit.

// Longer suffixes first, since the first that fits is taken.
const UNITS = Object.entries({
  _mpa_sqrt_m: "MPa√m",
  _n_per_mm: "N/mm",
  _wt_pct: "wt%",
  _mj_m3: "MJ/m³",
  _n_mm: "N·mm",
  _mpa: "MPa",
  _mm2: "mm²",
  _pct: "%",
  _mm: "mm",
  _hz: "Hz",
  _c: "°C",
  _h: "h",
  _n: "N",
  _s: "s",
});
const IN_CAPITALS = new Set(["tys", "uts", "nsif", "sif", "ecap", "mae", "rmse", "mape"]);

/** A stated unit overrules the suffix, since a lab may call an input `grade_c`. */
export function quantity(name, stated) {
  const spelled = stated ? [[`_${stated.toLowerCase().replace(/\W+/g, "_")}`, stated]] : [];
  const fits = ([suffix, unit]) => name.endsWith(suffix) && (stated ?? unit) === unit;
  const [suffix, unit] = [...UNITS, ...spelled].find(fits) ?? ["", stated ?? ""];
  return { title: inWords(name.slice(0, name.length - suffix.length)), unit };
}

export function inWords(name) {
  const text = name
    .split("_")
    .map((word) => (IN_CAPITALS.has(word) ? word.toUpperCase() : word))
    .join(" ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function withUnit({ title, unit }) {
  return unit ? `${title} (${unit})` : title;
}
