/** Builds the command and the provider. Each is a folder that needs Node and nothing else. */
import { execFileSync } from "node:child_process";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join, parse, resolve } from "node:path";
import * as esbuild from "esbuild";

const ROOT = resolve(import.meta.dirname, "..");
const TARGET = { platform: "node", target: "node20.19" } as const;

const META_URL = 'const importMetaUrl = require("node:url").pathToFileURL(__filename).href;';

/** esbuild gives a split-off CommonJS library only a default export, where Node gives its named ones too. */
const NAMED_EXPORTS =
  "module.exports = { ...module.exports.default, default: module.exports.default, __esModule: true };";

/** What mysql2 requires on demand: East Asian character sets, and Amazon's certificates. */
const RARE_TABLES = /^\.\/(tables\/.*\.json|sbcs-data-generated|constants\/ssl_profiles\.js)$/;

/** Writes `cli/main.js` and `provider/main.js`, with what they load, under `outDir`. */
export async function build(outDir: string): Promise<void> {
  await Promise.all([
    bundle("src/cli/main.ts", join(outDir, "cli")),
    bundle("src/terraform/main.ts", join(outDir, "provider")),
  ]);
}

/**
 * Bundles `entry` as `main.js`, and whatever is behind an `import()` as chunks that cost nothing until then.
 * esbuild splits only ES modules, and Node starts CommonJS sooner, so the chunks are converted afterwards.
 */
export async function bundle(entry: string, folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const { outputFiles, metafile } = await esbuild.build({
    ...TARGET,
    absWorkingDir: ROOT,
    entryPoints: { main: entry },
    outdir: "chunks",
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    metafile: true,
    loader: { ".wasm": "binary" },
    // Paths end up in the code and in the chunks' names, and must not depend on where node_modules really is.
    preserveSymlinks: true,
    logLevel: "error",
    plugins: [tablesApart(folder)],
  });
  for (const { path, text } of outputFiles) {
    const name = basename(path);
    const source = metafile.inputs[metafile.outputs[`chunks/${name}`]?.entryPoint ?? ""];
    const code = await toCommonJs(text, source?.format === "cjs");
    if (name === "main.js")
      await writeFile(join(folder, name), `#!/usr/bin/env node\n${code}`, { mode: 0o755 });
    else await writeFile(join(folder, name), code);
  }
  // Otherwise a package.json in some folder above would decide how Node reads the files.
  await writeFile(join(folder, "package.json"), '{ "type": "commonjs" }\n');
  await writeFile(join(folder, "LICENSES.txt"), await licences(Object.keys(metafile.inputs)));
}

/** esbuild splits nothing off at a `require`, so these would be read at every start, and hardly ever used. */
function tablesApart(folder: string): esbuild.Plugin {
  return {
    name: "tables apart",
    setup(plugin) {
      plugin.onResolve({ filter: RARE_TABLES }, async ({ path, resolveDir }) => {
        const name = `table-${parse(path).name}.js`;
        const entry = { absWorkingDir: resolveDir, entryPoints: [path], outfile: resolve(folder, name) };
        await esbuild.build({ ...TARGET, ...entry, bundle: true, minify: true });
        return { path: `./${name}`, external: true };
      });
    },
  };
}

async function toCommonJs(chunk: string, wrapsCommonJs: boolean): Promise<string> {
  const { code } = await esbuild.transform(chunk, {
    ...TARGET,
    format: "cjs",
    supported: { "dynamic-import": false },
    // Less to parse at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    define: {
      "import.meta.url": "importMetaUrl",
      "import.meta.dirname": "__dirname",
      "import.meta.filename": "__filename",
    },
    banner: `"use strict";${chunk.includes("import.meta.url") ? META_URL : ""}`,
    footer: wrapsCommonJs ? NAMED_EXPORTS : "",
  });
  return code;
}

/** Our licence, then the licence and notice files of every library that went into a bundle. */
async function licences(inputs: readonly string[]): Promise<string> {
  const libraries = new Set(
    inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
  );
  const sections = await Promise.all(
    [".", ...[...libraries].sort()].map((path) => licenceOf(join(ROOT, path))),
  );
  return sections.join(`\n${"=".repeat(80)}\n\n`);
}

async function licenceOf(folder: string): Promise<string> {
  const { name, version, license } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file)).sort();
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), "utf8")));
  return [`${name} ${version} (${license})\n`, ...texts].join("\n");
}

/** Writes what only the npm package has: the library, which uses the package's dependencies, and the JSON Schema. */
export async function buildLibrary(outDir: string): Promise<void> {
  const folder = join(outDir, "library");
  await rm(folder, { recursive: true, force: true });
  await esbuild.build({
    ...TARGET,
    absWorkingDir: ROOT,
    entryPoints: ["src/index.ts"],
    outdir: folder,
    bundle: true,
    splitting: true,
    format: "esm",
    packages: "external",
  });
  const tsc = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  const flags = ["--project", "scripts/tsconfig.library.json", "--outDir", join(folder, "types")];
  execFileSync(process.execPath, [tsc, ...flags], { cwd: ROOT, stdio: "inherit" });
  const { jsonSchema } = await import("../src/policy/file/json-schema.ts");
  await writeFile(join(outDir, "policy.schema.json"), `${JSON.stringify(await jsonSchema(), null, 2)}\n`);
}

if (process.argv[1] === import.meta.filename)
  await Promise.all([build(join(ROOT, "dist")), buildLibrary(join(ROOT, "dist"))]);
