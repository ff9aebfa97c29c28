import { PolicyError, problemOf } from "../policy/problem.ts";
import { counted, paintFor, print, problemLines } from "./render/text.ts";

export function showFailure(error: unknown): void {
  const problems = error instanceof PolicyError ? error.problems : [problemOf(error)];
  const lines = problems.flatMap((problem) => problemLines("error", problem, paintFor(process.stderr)));
  print(
    process.stderr,
    problems.length > 1 ? [...lines, "", `${counted(problems.length, "error")}.`] : lines,
  );
}
