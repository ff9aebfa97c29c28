import { WORKS } from "./case.ts";
import type { Figures } from "./measure.ts";
import { baseline, ours, type Row, speedup } from "./rows.ts";

const count = (value: number): string => Math.round(value).toLocaleString("en");
const brief = (value: number): string => (value >= 100 ? count(value) : value.toPrecision(value < 1 ? 2 : 3));

export function label({ name, size, unit, shape, delayMs, work }: Row): string {
  const amount = `${count(size)} ${size === 1 ? unit.replace(/s$/, "") : unit}`;
  return `${name}: ${WORKS[work].title}, ${amount} (${shape}), ${delayMs ? `${delayMs} ms` : "loopback"}`;
}

export function ratioText(row: Row): string {
  const ratio = speedup(row);
  return ratio === undefined ? "" : `${baseline(row)?.stopped ? "> " : ""}${brief(ratio)}x`;
}

function figuresText(figures: Figures | undefined): string {
  if (!figures) return "";
  const { seconds, peakMiB, requests, stopped, runs } = figures;
  if (seconds === undefined) return "failed";
  const parts = [
    `${stopped ? "> " : ""}${brief(seconds)} s${runs === 1 ? "†" : ""}`,
    peakMiB !== undefined && `${count(peakMiB)} MiB`,
    requests !== undefined && `${count(requests)} req.`,
  ];
  return parts.filter(Boolean).join(", ");
}

const named = (figures: Figures): string => `${figures.name}: ${figuresText(figures)}`;

const verdictsText = ({ verdicts }: Row): string =>
  verdicts.map(({ target, result }) => `${target}: ${result}`).join("; ");

/** A row for the terminal. */
export function lines(row: Row): string {
  const figures = row.figures.map((one) => [named(one), one.failure].filter(Boolean).join(": "));
  const summary = [ratioText(row) || "no ratio", verdictsText(row)].filter(Boolean).join("; ");
  return [label(row), ...figures, `=> ${summary}`].join("\n  ");
}

export function table(rows: readonly Row[]): string {
  if (rows.length === 0) return "No figures are recorded.";
  const body = rows.map((row) => [
    label(row),
    figuresText(ours(row)),
    row.figures
      .filter(({ kind }) => kind === "vendor" || kind === "replay")
      .map(named)
      .join("; "),
    figuresText(row.figures.find(({ kind }) => kind === "floor")),
    ratioText(row),
    verdictsText(row),
  ]);
  const head = ["Work", "Grantwise", "Baseline", "Terraform alone", "Ratio", "Target"];
  return [head, head.map(() => "---"), ...body]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

export function replaceBetweenMarkers(page: string, name: string, text: string): string {
  const [open, close] = [`<!-- bench:${name} -->`, `<!-- /bench:${name} -->`];
  const start = page.indexOf(open);
  const end = page.indexOf(close, start);
  if (start < 0 || end < 0) throw new Error(`The page needs ${open} and then ${close}.`);
  return `${page.slice(0, start)}${open}\n\n${text}\n\n${page.slice(end)}`;
}
