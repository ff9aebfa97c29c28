import { InvalidArgumentError, Option } from "commander";

export const DEFAULT_POLICY = "grantwise.yaml";

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function fileOption(): Option {
  return new Option("-f, --file <FILE>", `the policy (default: ${DEFAULT_POLICY})`);
}

export function targetOption(): Option {
  return new Option("--target <NAME>", "use only this target; repeatable").argParser(collect);
}

export function formatOption(...formats: readonly [string, ...string[]]): Option {
  return new Option("--format <FORMAT>", "what to print").choices(formats).default(formats[0]);
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

/** Help text from pairs of a command line and what it does. */
export function examples(...pairs: readonly (readonly [string, string])[]): string {
  return `\nExamples:${pairs.map(([line, purpose]) => `\n  # ${purpose}\n  grantwise ${line}`).join("\n")}`;
}
