import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { chart } from "./chart.ts";
import { merge, type Row } from "./rows.ts";
import { replaceBetweenMarkers, table } from "./tables.ts";

/** Merges rows into the data file in `docs`, and draws the chart and the tables from all that it holds. */
export async function publish(docs: string, fresh: readonly Row[]): Promise<void> {
  const file = (extension: string): string => join(docs, `performance.${extension}`);
  const stored = existsSync(file("jsonl")) ? await readFile(file("jsonl"), "utf8") : "";
  const rows = merge(
    (stored.match(/.+/g) ?? []).map((line) => JSON.parse(line)),
    fresh,
  );
  if (rows.length === 0) return;
  // A failure's text holds paths of this machine.
  const tidy = (key: string, value: unknown): unknown =>
    key === "failure" ? "failed" : typeof value === "number" ? Number(value.toFixed(4)) : value;
  await writeFile(file("jsonl"), rows.map((row) => `${JSON.stringify(row, tidy)}\n`).join(""));

  const headline = rows.filter(({ verdicts }) => verdicts.length > 0);
  const others = rows.filter(({ verdicts }) => verdicts.length === 0);
  const machines = [...new Set(rows.map(({ machine }) => machine))].join("; ");
  const picture = "![The baseline's time over Grantwise's](performance.svg)";
  await writeFile(file("svg"), chart(headline.length > 0 ? headline : rows));
  const page = await readFile(file("md"), "utf8");
  const top = replaceBetweenMarkers(
    page,
    "headline",
    `${picture}\n\n${table(headline)}\n\nMeasured on ${machines}.`,
  );
  await writeFile(file("md"), replaceBetweenMarkers(top, "others", table(others)));
}
