import { styleText } from "node:util";
import { locationOf, type Problem } from "../../policy/problem.ts";
import { printable } from "../../support/printable.ts";

export type Style = "bold" | "dim" | "green" | "red" | "yellow";

/** Escapes some text, and colours it if the stream takes colour. */
export type Paint = (style: Style, text: string) => string;

export function paintFor(stream: NodeJS.WriteStream): Paint {
  const coloured = stream.isTTY && !process.env.NO_COLOR && stream.hasColors();
  return (style, text) =>
    coloured ? styleText(style, printable(text), { validateStream: false }) : printable(text);
}

let printing: Promise<unknown> = Promise.resolve();

/** A pipe takes a long text in parts, so each waits its turn: under `2>&1` an error would land inside a plan's line. */
export function print(stream: NodeJS.WriteStream, lines: readonly string[]): void {
  if (lines.length === 0) return;
  const text = `${lines.join("\n")}\n`;
  printing = printing.then(() => new Promise((done) => stream.write(text, done)));
}

export async function allPrinted(): Promise<void> {
  await printing;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function problemLines(severity: "error" | "warning", problem: Problem, paint: Paint): string[] {
  return [
    `${printable(locationOf(problem))}${paint(severity === "error" ? "red" : "yellow", `${severity}:`)} ${paint("bold", problem.summary)}`,
    ...(problem.detail ? problem.detail.split("\n").map((line) => `  ${printable(line)}`) : []),
  ];
}

/** Pads each column but the last. One long cell does not push all the other rows apart. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, { length }] of row.entries())
      if (length <= 48) widths[column] = Math.max(widths[column] ?? 0, length);
  }
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
