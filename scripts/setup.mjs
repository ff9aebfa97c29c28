// Installs the npm packages when they are missing, or older than the lock file.
// Plain JavaScript, since it runs before anything that could read TypeScript is there.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

function packagesIn(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

// npm keeps its own record of what it installed. Optional packages are mostly for other systems.
const installed = packagesIn("node_modules/.package-lock.json");
const stale = Object.entries(packagesIn("package-lock.json")).some(
  ([path, { version, optional }]) =>
    path !== "" && (installed[path] ? installed[path].version !== version : !optional),
);

if (stale) {
  const args = ["ci", "--include=dev", "--no-audit", "--no-fund"];
  process.exitCode = spawnSync("npm", args, { cwd: root, stdio: "inherit" }).status ?? 1;
}
