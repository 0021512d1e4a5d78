// Strain: a model's loop for one cycle, with its band, over the measured one.

import { modelField, modelPath } from "../lib/catalog.js";
import { element, hint } from "../lib/dom.js";
import { extrapolateField, field, inputField, numberInput } from "../lib/fields.js";
import { isExample } from "../lib/files.js";
import { quantity, withUnit } from "../lib/names.js";
import { evenSteps, extent, formatted, nearest, rounded, thinned, typedNumber } from "../lib/numbers.js";
import { Panel } from "../lib/panel.js";
import { band, BLUE, INK, line, plot } from "../lib/plot.js";
import { figure, intervalOf, sideBySide, warningList } from "../lib/results.js";
import { operation } from "../lib/schema.js";
import { table } from "../lib/table.js";

const MOST_LOGGED_STOPS = 200;
const UNLOGGED_STOPS = 60;
const SAME_FREQUENCY = 0.02;

/** `compareWith(record)` sets the measured record, or none, and asks anew. */
export async function forecastPanel() {
  const loop = await operation("strain/{model}/loop");
  let record;
  const panel = new Panel({
    title: "Forecast loop",
    lead: "Slide through the cycles to see a model's loop, with its 90% band, over the measured one.",
    action: "Predict",
    live: true,
    model: await modelField("strain"),
    fields: (card) => fields(card, record, loop),
    requests: (values, card) => ({
      forecast: {
        path: modelPath(card, "loop"),
        fields: values,
        tables: [
          { title: "Loop", file: "strain-loop.csv" },
          { title: "Its metrics", file: "strain-loop-metrics.csv", only: "metrics" },
        ],
      },
    }),
    show: ({ forecast }, { values, card }) => show(forecast, values, card, record),
  });

  function compareWith(other) {
    record = other;
    panel.refresh();
    panel.run();
  }

  return { element: panel.element, compareWith };
}

function fields(card, record, loop) {
  const frequency = card.inputs.find((input) => input.name === "frequency_hz");
  const [recorded] = record?.table.frequency_hz ?? [];
  const frequencyField = inputField(frequency, loop);
  // Even outside the domain: a loop at another frequency than the record's would be no comparison.
  if (recorded && frequency.low) frequencyField.write(rounded(recorded, 3));
  return [cycleField(card, stopsOf(card, record)), frequency.low && frequencyField, extrapolateField()];
}

/** The cycles that the slider offers: the logged ones in the domain, and even steps where the log ends. */
function stopsOf(card, record) {
  const { low, high } = card.inputs.find((input) => input.name === "cycle");
  const logged = thinned(
    record?.cycles.filter((cycle) => low <= cycle && cycle <= high) ?? [],
    MOST_LOGGED_STOPS,
  );
  const [first, last] = extent(logged);
  const unlogged = evenSteps(low, high, UNLOGGED_STOPS)
    .map(Math.round)
    .filter((cycle) => cycle < first || cycle > last);
  return [...new Set([...logged, ...unlogged])].sort((a, b) => a - b);
}

function cycleField(card, stops) {
  const [first, last] = card.details.trained_cycles;
  const typed = numberInput();
  const slider = element("input", {
    type: "range",
    min: 0,
    max: stops.length - 1,
    "aria-label": "Slide through the cycles",
  });
  const stopNear = (cycle) => nearest(stops, (stop) => Math.abs(stop - cycle));

  function write(cycle) {
    typed.value = cycle ?? "";
    slider.value = stops.indexOf(stopNear(cycle));
    slider.ariaValueText = `Cycle ${stops[slider.value]}`;
  }

  slider.addEventListener("input", () => write(stops[slider.value]));
  typed.addEventListener("change", () => write(typedNumber(typed.value)));
  const help = `Trained on cycles ${formatted(first)} to ${formatted(last)}; answers up to ${formatted(stops.at(-1))}`;
  const spec = { name: "cycle", help, layout: "wide", value: stopNear((last + stops.at(-1)) / 2) };
  return field(spec, element("div", { class: "pair slider" }, typed, slider), {
    read: () => typedNumber(typed.value),
    write,
  });
}

async function show(forecast, values, card, record) {
  const [cycle] = forecast.cycle;
  const row = record?.isSized ? record.rowOf(cycle, values.frequency_hz) : undefined;
  const measured = row === undefined ? undefined : await record.loop(row, stopsOf(card, record));
  const kind = cycle > card.details.trained_cycles[1] ? "Forecast" : "Predicted";
  const source = record && isExample(record.file) ? "Simulated" : "Measured";
  const traces = [
    measured && {
      x: measured.strain_pct,
      y: measured.stress_mpa,
      name: source,
      mode: "markers",
      marker: { color: INK, size: 4 },
    },
    line(forecast.strain_pct, forecast.stress_mpa, kind, BLUE, { width: 1.5 }),
    bandOf(forecast),
    record?.isSized && frameOf(record.table.points),
  ];
  const axes = { x: { title: "Strain (%)" }, y: { title: "Stress (MPa)" }, height: 400 };
  const made = sideBySide(
    figure(`Cycle ${formatted(cycle)}`, plot(traces, axes)),
    figure("Metrics", metricTable(forecast.metrics, kind, measured && { source, row, ...record })),
  );
  made.classList.add("leading");
  return [
    measured
      ? warningList(mismatch(record.table.frequency_hz[row], values.frequency_hz))
      : hint(absence(record)),
    made,
  ];
}

/** One polygon for each stage, since the two would cancel where they overlap. */
function bandOf({ stress_mpa: stress, strain_pct_low: low, strain_pct_high: high, loading }) {
  const turn = loading.indexOf(false);
  const [out, back] = [[0, turn], [turn]].map((ends) => {
    const part = (values) => values.slice(...ends);
    return band([part(low), part(stress)], [part(high), part(stress)], "90% band");
  });
  return { ...out, x: [...out.x, null, ...back.x], y: [...out.y, null, ...back.y] };
}

/** Unseen corners that hold the axes still, so that sliding shows the drift. */
function frameOf(points) {
  return {
    x: extent(points.strain_pct),
    y: extent(points.stress_mpa),
    mode: "markers",
    opacity: 0,
    hoverinfo: "skip",
  };
}

function metricTable(metrics, kind, measured) {
  const names = Object.keys(metrics).filter((name) => !/^(cycle|in_domain)$|_(low|high)$/.test(name));
  const interval = [0, 1].map((end) => names.map((name) => intervalOf(metrics, name)?.[end][0]));
  return table("Metrics of this loop", [
    { title: "Metric", wraps: true, cells: names.map((name) => withUnit(quantity(name))) },
    { title: kind, mixed: true, cells: names.map((name) => metrics[name][0]), interval },
    measured && {
      title: measured.source,
      mixed: true,
      cells: names.map((name) => measured.table[name][measured.row]),
    },
  ]);
}

function mismatch(recordedHz, askedHz) {
  const differs = Math.abs(recordedHz / askedHz - 1) > SAME_FREQUENCY;
  return differs ? [`The record was loaded at ${formatted(recordedHz, 3)} Hz, not at ${askedHz} Hz.`] : [];
}

function absence(record) {
  if (!record) return "There is no record above to compare with.";
  if (!record.isSized) return "Give the record's area and gauge length above to compare it with this loop.";
  return "The record has no loop for this cycle.";
}
