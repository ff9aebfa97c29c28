import { uniqueBy } from "../engine/collections.ts";
import { isFault, messageOf, type Notice } from "../engine/fault.ts";

/** An error or a warning, with the place in a policy file that it is about, if there is one. */
export interface Problem {
  readonly summary: string;
  readonly detail: string;
  readonly file?: string;
  readonly line?: number;
}

/** Finds a place when it is needed, which is seldom. The keys lead further down, as far as they exist. */
export type Place = (...keys: readonly (string | number)[]) => Pick<Problem, "file" | "line">;

/** Everything that is wrong, at once. Nothing has been written. */
export class PolicyError extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(
      problems.map((problem) => `${locationOf(problem)}${problem.summary}: ${problem.detail}`).join("\n"),
    );
    this.name = "PolicyError";
    this.problems = problems;
  }
}

export function locationOf({ file, line }: Problem): string {
  return file === undefined ? "" : `${file}${line === undefined ? "" : `:${line}`}: `;
}

export function problemAt(place: Place | undefined, { summary, detail, at = [] }: Notice): Problem {
  return { summary, detail, ...place?.(...at) };
}

export function problemOf(error: unknown, place?: Place): Problem {
  return problemAt(place, isFault(error) ? error : { summary: messageOf(error), detail: "" });
}

/** Runs `work`, and turns its Fault into one more problem. */
export function noting<T>(problems: Problem[], place: Place, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!isFault(error)) throw error;
    problems.push(problemAt(place, error));
    return undefined;
  }
}

export function below(place: Place, ...path: readonly (string | number)[]): Place {
  return (...keys) => place(...path, ...keys);
}

/** A line that expands to many grants has its problem once. */
export function distinct(problems: readonly Problem[]): Problem[] {
  return uniqueBy(problems, (problem) => JSON.stringify(problem));
}
