// An analysed record, which fetches the measured points of its loops as they are wanted.

import { answerTo } from "../lib/api.js";
import { nearest } from "../lib/numbers.js";

export const ANALYZE = "v1/strain/analyze";

/** The columns of each loop, by its row in the record's table. */
export function loopsOf(points) {
  const indices = Map.groupBy(points.loop.keys(), (index) => points.loop[index] - 1);
  const cut = (own) =>
    Object.entries(points).map(([name, cells]) => [name, cells.slice(own[0], own.at(-1) + 1)]);
  return new Map([...indices].map(([row, own]) => [row, Object.fromEntries(cut(own))]));
}

export class Record {
  #fields;
  #loops;
  #rows;
  #fetching = Promise.resolve();

  constructor(fields, table) {
    this.#fields = fields;
    this.#loops = loopsOf(table.points);
    this.#rows = Map.groupBy(table.cycle.keys(), (row) => table.cycle[row]);
    this.table = table;
    this.file = fields.file;
    this.cycles = [...this.#rows.keys()].sort((a, b) => a - b);
    this.isSized = table.points.stress_mpa.length > 0;
  }

  /** The row of a cycle's main loop, at the nearest frequency; undefined if the cycle was not logged. */
  rowOf(cycle, frequencyHz) {
    return nearest(this.#rows.get(cycle) ?? [], (row) =>
      Math.abs(this.table.frequency_hz[row] - frequencyHz),
    );
  }

  /** Each fetch has the server read the whole file, so one brings all the cycles that are `likely` too. */
  async loop(row, likely) {
    const fetchMissing = async () => {
      if (this.#loops.has(row)) return;
      const missing = likely.filter((cycle) => this.#rows.get(cycle)?.some((each) => !this.#loops.has(each)));
      const fields = { ...this.#fields, show_cycle: [this.table.cycle[row], ...missing] };
      const { points } = await answerTo({ path: ANALYZE, fields });
      for (const [each, loop] of loopsOf(points)) this.#loops.set(each, loop);
    };
    await (this.#fetching = this.#fetching.then(fetchMissing, fetchMissing));
    return this.#loops.get(row);
  }
}
