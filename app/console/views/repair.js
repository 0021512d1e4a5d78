// Repair: the stress intensity under a patch, against the length of the crack.

import { Refusal } from "../lib/api.js";
import { modelField, modelPath } from "../lib/catalog.js";
import { domainText, extrapolateField, group, inputField, rangeField } from "../lib/fields.js";
import { quantity, withUnit } from "../lib/names.js";
import { evenSteps, inward, rounded } from "../lib/numbers.js";
import { Panel } from "../lib/panel.js";
import { band, BLUE, GREY, line, ORANGE, plot } from "../lib/plot.js";
import { figure, intervalOf, sideBySide } from "../lib/results.js";
import { operation } from "../lib/schema.js";
import { column, table } from "../lib/table.js";

const CRACK = "half_crack_mm";
const POINTS = 29;

export async function repair() {
  const predict = await operation("repair/{model}/predict");
  const panel = new Panel({
    title: "Stress intensity under a bonded patch",
    lead: "NSIF is the stress intensity with the patch over that without: the lower, the better the repair.",
    action: "Predict",
    live: true,
    model: await modelField("repair"),
    fields: (card) => fields(card, predict),
    requests: (values, card) => ({
      curve: {
        path: modelPath(card, "predict"),
        fields: { ...values, [CRACK]: crackLengths(values[CRACK]) },
        tables: [{ title: "Curve", file: "repair.csv" }],
      },
    }),
    show: ({ curve }) => show(curve, predict),
  });
  panel.run();
  return [panel.element];
}

function fields(card, predict) {
  const crack = card.inputs.find((input) => input.name === CRACK);
  const value = inward(crack.low, crack.high, 2);
  const rest = card.inputs.filter((input) => input !== crack).map((input) => inputField(input, predict));
  return [
    rangeField({ ...crack, value, help: domainText(crack), layout: "wide" }),
    group("Repair and load", rest),
    extrapolateField(),
  ];
}

function crackLengths(ends) {
  if (!Array.isArray(ends)) return ends ?? "";
  if (ends.every(Number.isFinite)) return evenSteps(...ends, POINTS).map((length) => rounded(length, 10));
  const message = "both ends must be numbers, with a point as the decimal mark";
  throw new Refusal(`${CRACK}: ${message}`, [{ field: CRACK, row: 0, message }]);
}

function show(curve, { outputs }) {
  const names = ["nsif", "sif_mpa_sqrt_m"].filter((name) => curve[name].length);
  const columns = names.map((name) => column(curve, name, { ...outputs.get(name), inline: true }));
  const inDomain = curve.in_domain.includes(false) && column(curve, "in_domain");
  return [
    sideBySide(
      names.map((name) => figure(outputs.get(name).description.split(";")[0], curvePlot(curve, name))),
    ),
    figure(
      "Predictions with their 90% intervals",
      table("Predictions", [column(curve, CRACK), columns, inDomain].flat()),
    ),
  ];
}

function curvePlot(curve, name) {
  const [x, y, [low, high]] = [curve[CRACK], curve[name], intervalOf(curve, name)];
  const outside = (values) => values.filter((_, row) => !curve.in_domain[row]);
  const edge = curve.patch_width_mm[0] / 2;
  const crossesEdge = Math.min(...x) < edge && edge < Math.max(...x);
  const marker = { color: ORANGE, symbol: "x", size: 8 };
  return plot(
    [
      { ...line(x, y, "Predicted", BLUE), mode: x.length > 1 ? "lines" : "markers" },
      band([x, low], [x, high], "90% interval"),
      outside(x).length && {
        x: outside(x),
        y: outside(y),
        name: "Outside the domain",
        mode: "markers",
        marker,
      },
    ],
    {
      x: { title: "Half crack length (mm)" },
      y: { title: withUnit(quantity(name)), rangemode: "tozero" },
      shapes: crossesEdge ? [patchEdge(edge)] : [],
    },
  );
}

function patchEdge(x) {
  const label = {
    text: "Edge of the patch",
    textposition: "start",
    textangle: 0,
    xanchor: "left",
    yanchor: "bottom",
    font: { color: GREY },
  };
  return {
    type: "line",
    x0: x,
    x1: x,
    yref: "paper",
    y0: 0,
    y1: 1,
    line: { color: GREY, width: 1, dash: "dot" },
    label,
  };
}
