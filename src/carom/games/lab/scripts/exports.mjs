/** An experiment as the table that exports.py writes. */

/** @import { Findings } from "./answers.mjs" */
/** @import { Exhibit } from "./exhibit.mjs" */

import { LETTERS, lastName } from "./answers.mjs";

const THROW_RESULTS = ["carry", "apex", "flight_time", "vacuum.carry", "vacuum.apex", "vacuum.flight_time"];

/**
 * A row for each ball, and each dotted one, every hundredth of a second and at its end.
 * @param {Findings} findings
 * @param {Exhibit} exhibit
 */
export function rowsOf(findings, exhibit) {
  const { lab, experiment, balls } = findings;
  const results = new Set([...(experiment.apparatus === "throw" ? THROW_RESULTS : []), ...experiment.columns]);
  const facts = [...Object.keys(balls[0]), ...[...results].filter((path) => !(path in lab.settings))];
  const [first, ...rest] = facts.map((path) => {
    const { unit } = lab.figures[lastName(path)] ?? lab.settings[path];
    const launch = lab.apparatus[experiment.apparatus].ball.includes(path) && unit ? "launch " : "";
    const spelled = unit.replace("°", "deg").replace("²", "2").replace("%", " percent");
    return `${launch}${path.replace(/_(deg|rpm)$/, "")} ${spelled}`.trim().replace(/\W+/g, "_");
  });
  const motions = exhibit.motions();
  const rows = motions.flatMap(({ ball, variant, rows: moments }) => {
    const name = `${LETTERS[ball]} ${lab.variants[variant]?.words ?? ""}`.trim();
    const own = facts.map((fact) => findings.value(variant && !fact.includes(".") ? `${variant}.${fact}` : fact, ball));
    return moments.map((now) =>
      [name, own[0], ...Object.values(now), ...own.slice(1)].map((cell) =>
        typeof cell === "number" ? Number(cell.toPrecision(7)) : String(cell),
      ),
    );
  });
  return [["throw", first, ...Object.keys(motions[0].rows[0]), ...rest], ...rows];
}
