import { getOrCreate } from "../../engine/collections.ts";
import type { AnswerReport, AnswerRow } from "../../policy/questions.ts";
import { forCsv, forMermaid } from "./escape.ts";
import { aligned, type Paint, problemLines } from "./text.ts";

function routeOf({ via, condition }: AnswerRow): string {
  return `${via.join(" > ") || "direct"}${condition ? ` (${condition})` : ""}`;
}

function ownerOf({ ownedBy }: AnswerRow): string {
  return ownedBy ?? "unowned";
}

export function answerTable(
  { servers, rows, unseen }: AnswerReport,
  showsOwner: boolean,
  paint: Paint,
): string[] {
  return servers.flatMap(({ target, server, identity }) => {
    const cells = (row: AnswerRow): string[] => [
      row.principal,
      row.object,
      routeOf(row),
      ...(showsOwner ? [ownerOf(row)] : []),
      row.privileges.join(", "),
    ];
    const found = rows.filter((row) => row.target === target).map(cells);
    const [head = "", ...body] = aligned([
      ["PRINCIPAL", "HELD ON", "ROUTE", ...(showsOwner ? ["POLICY"] : []), "PRIVILEGES"],
      ...found,
    ]);
    const none = `No access was found${unseen.some((remark) => remark.target === target) ? " in what could be seen" : ""}.`;
    const table = found.length === 0 ? [none] : [paint("dim", head), ...body];
    return [
      `${paint("bold", target)} ${paint("dim", `(${server}, as ${identity})`)}`,
      ...table.map((line) => `  ${line}`),
      "",
    ];
  });
}

/** One privilege a row, so that a spreadsheet can filter them. */
export function answerCsv({ rows }: AnswerReport): string[] {
  const records = rows.flatMap((row) =>
    row.privileges.map((privilege) => [
      row.target,
      row.principal,
      row.object,
      privilege,
      routeOf(row),
      ownerOf(row),
    ]),
  );
  return [["target", "principal", "object", "privilege", "route", "policy"], ...records].map((record) =>
    record.map(forCsv).join(","),
  );
}

export function answerMermaid({ servers, rows }: AnswerReport): string[] {
  const graphs = servers.flatMap(({ target }, graph) => {
    const lines = new Set<string>();
    const ids = new Map<string, string>();
    const node = (label: string, [open, close]: readonly [string, string]): string =>
      getOrCreate(ids, open + label, () => {
        const id = `n${graph}_${ids.size}`;
        lines.add(`${id}${open}${forMermaid(label)}${close}`);
        return id;
      });
    for (const { principal, via, object, privileges, condition } of rows.filter(
      (row) => row.target === target,
    )) {
      const path = [
        node(principal, ["([", "])"]),
        ...via.map((hop) => node(hop, ["{{", "}}"])),
        node(object, ["[(", ")]"]),
      ];
      for (const [index, to] of path.slice(1).entries()) {
        const label = [index === via.length && privileges.join(", "), index === 0 && condition]
          .filter(Boolean)
          .join(", ");
        lines.add(`${path[index]} -->${label ? `|${forMermaid(label)}|` : ""} ${to}`);
      }
    }
    return [
      `  subgraph t${graph}[${forMermaid(target)}]`,
      ...[...lines].map((line) => `    ${line}`),
      "  end",
    ];
  });
  return ["flowchart LR", ...graphs];
}

export function answerRemarks({ notes, unseen, errors }: AnswerReport, paint: Paint): string[] {
  return [
    ...notes.map(({ target, text }) => paint("dim", `${target}: ${text}`)),
    ...unseen.flatMap(({ target, text }) =>
      problemLines("warning", { summary: `${target}: not everything could be seen`, detail: text }, paint),
    ),
    ...errors.flatMap((error) =>
      problemLines("error", { ...error, summary: `${error.target}: ${error.summary}` }, paint),
    ),
  ];
}
