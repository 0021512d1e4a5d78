// Numbers as people read and type them. Downloads keep every digit.

const TYPED = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** What is no plain number stays text, for the server to judge. A blank is undefined. */
export function typedNumber(text) {
  const trimmed = text.trim().replace("−", "-");
  if (trimmed === "") return undefined;
  return TYPED.test(trimmed) && Number.isFinite(Number(trimmed)) ? Number(trimmed) : trimmed;
}

export function rounded(value, digits = 4) {
  return Number(value.toPrecision(digits));
}

/** Shorter numbers for the ends of a range that still lie inside it. */
export function inward(low, high, digits) {
  const shorten = (end, round) => {
    const step = 10 ** (Math.floor(Math.log10(Math.abs(end) || 1)) + 1 - digits);
    return rounded(round(rounded(end / step, 12)) * step, 12);
  };
  const ends = [shorten(low, Math.ceil), shorten(high, Math.floor)];
  return ends[0] < ends[1] ? ends : [low, high];
}

export function formatted(value, digits = 4) {
  return columnFormat([value], digits)(value);
}

/** Gives a column one count of decimals, unless its values differ too much in size for that. */
export function columnFormat(values, digits = 4) {
  const [least, greatest] = extent(values.filter((value) => value !== 0).map(Math.abs));
  if (greatest >= 1e9 || greatest < 1e-3) {
    return (value) => (value === 0 ? "0" : minus(value.toExponential(2).replace("+", "")));
  }
  let decimals = Math.max(digits - 1 - Math.floor(Math.log10(greatest)), 0);
  while (decimals > 0 && values.every((value) => Number(value.toFixed(decimals - 1)) === value)) decimals--;
  if (least < 10 ** (1 - decimals) && least < greatest / 100 && !values.every(Number.isInteger)) {
    return (value) => formatted(value, Math.min(digits, 3));
  }
  const { format } = new Intl.NumberFormat("en-US", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay: "negative",
  });
  // A comma between thousands is a decimal mark in much of the world.
  return (value) => minus(format(value).replaceAll(",", greatest < 1e4 ? "" : "\u202f"));
}

function minus(text) {
  return text.replaceAll("-", "−");
}

/** Spreading a long list into Math.min would overflow the stack. */
export function extent(values) {
  return values.reduce(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  );
}

export function evenSteps(first, last, count) {
  return Array.from({ length: count }, (_, step) => first + ((last - first) * step) / (count - 1));
}

/** At most `count` items, spread evenly from the first to the last. */
export function thinned(items, count) {
  return items.length <= count
    ? items
    : evenSteps(0, items.length - 1, count).map((at) => items[Math.round(at)]);
}

/** The item with the least `distance`; the first of several. */
export function nearest(items, distance) {
  return items.reduce((best, item) => (distance(item) < distance(best) ? item : best), items[0]);
}
