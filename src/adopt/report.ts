import { dirname, relative, sep } from "node:path";
import { groupBy } from "../engine/collections.ts";
import { bulleted } from "../engine/fault.ts";
import type { Adoption } from "./adopt.ts";

const NEXT = 'Now run "terraform init" and "terraform plan". The plan should be empty.';

export function adoptionReport(adoption: Adoption, folder: string): string {
  const { switched, left, written, removed, touchesDownloads } = adoption;
  const paths = written.map(({ path }) => path);
  const secret = written.filter(({ holdsSecret }) => holdsSecret).map(({ path }) => path);
  const reasons = groupBy(left, ({ problems }) => problems.join(" "));
  return paragraphs(folder, [
    listed("Switched to Grantwise", switched) || "No resource was switched to Grantwise.",
    ...[...reasons].map(
      ([reason, group]) => `Left with the vendor. ${reason}${bulleted(group.map(({ address }) => address))}`,
    ),
    listed("Wrote", files(paths, folder)),
    listed("Removed", files(removed, folder)),
    listed(
      "Keep out of version control, as it repeats a secret from a provider block",
      files(secret, folder),
    ),
    listed("Run adopt in every other configuration that calls", shared(paths, folder)),
    touchesDownloads && "A download replaces a module's folder, so run adopt after each one, in CI too.",
    written.length > 0 && NEXT,
  ]);
}

export function undoReport(removed: readonly string[], folder: string): string {
  return paragraphs(folder, [
    listed("Removed", files(removed, folder)) || "There is nothing to undo.",
    listed("Undo it too in every other configuration that calls", shared(removed, folder)),
    removed.length > 0 && `${NEXT}\nKeep Grantwise installed until an apply has handed the state back.`,
  ]);
}

function paragraphs(folder: string, parts: readonly (string | false)[]): string {
  return `${parts.filter(Boolean).join("\n\n").replaceAll(` ${folder}${sep}`, " ")}\n`;
}

function listed(title: string, items: readonly string[]): string {
  return items.length > 0 ? `${title}:${bulleted(items)}` : "";
}

function files(paths: readonly string[], folder: string): string[] {
  return paths.map((path) => relative(folder, path)).sort();
}

/** Modules outside the configuration's folder, which other configurations may well call. */
function shared(paths: readonly string[], folder: string): string[] {
  const folders = files([...new Set(paths.map((path) => dirname(path)))], folder);
  return folders.filter((path) => path.split(sep)[0] === "..");
}
