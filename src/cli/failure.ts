import { messageOf } from "../engine/fault.ts";
import { PolicyError } from "../policy/problem.ts";
import { counted, paintFor, print, problemLines } from "./render/text.ts";

export function showFailure(error: unknown): void {
  const [summary = "", ...rest] = messageOf(error).split("\n");
  const problems = error instanceof PolicyError ? error.problems : [{ summary, detail: rest.join("\n") }];
  const lines = problems.flatMap((problem) => problemLines("error", problem, paintFor(process.stderr)));
  print(
    process.stderr,
    problems.length > 1 ? [...lines, "", `${counted(problems.length, "error")}.`] : lines,
  );
}
