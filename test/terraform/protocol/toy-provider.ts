/** A provider with no platform behind it, which uses every part of the protocol. It keeps a thing as a file. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { Fault } from "../../../src/engine/fault.ts";
import type { Schema } from "../../../src/schema/schema.ts";
import { isList, isValues, UNKNOWN, type Values } from "../../../src/schema/value.ts";
import type {
  Diagnostic,
  ProviderService,
  ResourceService,
} from "../../../src/terraform/protocol/service.ts";

const text = { type: "string", description: "Any text." } as const;

export const thingSchema = {
  id: { ...text, computed: true },
  name: { ...text, required: true, identifies: true },
  mood: { ...text, description: "How to misbehave." },
  password: { ...text, sensitive: true },
  token_wo: { ...text, writeOnly: true },
  size: { type: "number", description: "Any number." },
  enabled: { type: "bool", description: "A switch.", default: true },
  items: { type: "list(string)", description: "A list." },
  members: { type: "set(string)", description: "A set." },
  tags: { type: "map(string)", description: "A map." },
  rule: { nesting: "set", description: "Unordered.", members: { to: text } },
  step: { nesting: "list", description: "Ordered.", max: 3, members: { run: text } },
  options: { nesting: "single", description: "At most one.", members: { note: text } },
} as const satisfies Schema;

export function createToyProvider(): ProviderService {
  const stopping = new AbortController();
  const nothing = { diagnostics: [], private: new Uint8Array() };
  const log = (line: string) => appendFileSync("toy.log", `${line}\n`);
  const warning = (summary: string): Diagnostic => ({
    severity: "warning",
    summary,
    detail: "From the toy.",
  });
  let region = "";

  const thing: ResourceService = {
    description: "A thing.",
    schema: thingSchema,
    schemaVersion: 2,
    validate: (config) => ({ diagnostics: findBad(config, []) }),
    upgrade(stored, version) {
      const { title, ...state } = stored as Values;
      return { diagnostics: [], state: version < 2 ? { ...state, name: title ?? null } : state };
    },
    async read({ state, private: kept }) {
      return { diagnostics: [], state: existsSync(`${state.name}.thing`) ? state : null, private: kept };
    },
    async plan({ prior, config }) {
      const same = { ...nothing, replacedBy: [], digestsSecret: false };
      if (!config) return { ...same, state: null, diagnostics: [warning(`Destroying ${prior?.name}`)] };
      const renamed = prior !== null && prior.name !== config.name;
      const { password = null } = config;
      return {
        diagnostics: [],
        state: {
          ...config,
          id: prior?.id ?? UNKNOWN,
          enabled: config.enabled ?? true,
          password:
            typeof password === "string" ? createHash("sha256").update(password).digest("hex") : password,
        },
        private: Buffer.from('"planned"'),
        replacedBy: renamed ? ["name"] : [],
        digestsSecret: password !== null,
      };
    },
    async apply({ prior, planned, config, private: kept }) {
      if (!planned) {
        rmSync(`${prior?.name}.thing`);
        return { ...nothing, state: null };
      }
      if (planned.mood === "buggy") throw new RangeError("the apply broke");
      if (planned.mood === "crashing") await new Promise(() => Promise.reject(new RangeError("unhandled")));
      if (planned.mood === "refusing") throw new Fault("Refused", "Ask nicely.", { at: ["mood"] });
      if (planned.mood === "waiting") {
        log(`waiting ${process.pid}`);
        await once(stopping.signal, "abort");
        // Long enough for a provider that left at the signal to be gone.
        await new Promise((done) => setTimeout(done, 100));
        log("finished");
      }
      writeFileSync(
        `${planned.name}.thing`,
        JSON.stringify({ config, private: Buffer.from(kept).toString() }),
      );
      return {
        diagnostics: [],
        state: { ...planned, id: `${region}/${String(planned.name)}` },
        private: kept,
      };
    },
    async import(id) {
      return { ...nothing, state: existsSync(`${id}.thing`) ? { id, name: id, enabled: true } : null };
    },
  };

  return {
    schema: {
      region: { ...text, default: "home" },
      login: { nesting: "single", description: "", members: { user: text } },
    },
    resources: { toy_thing: thing },
    validate: (config) => ({ diagnostics: findBad(config, []) }),
    configure(config) {
      region = String(config.region);
      return { diagnostics: [] };
    },
    stop: () => stopping.abort(),
    close: async () => log(`closed ${process.pid}`),
  };
}

/** An error at every value that starts with "bad". */
function findBad(value: Values[string], at: readonly (string | number)[]): Diagnostic[] {
  if (isList(value)) return value.flatMap((item, index) => findBad(item, [...at, index]));
  if (isValues(value)) return Object.entries(value).flatMap(([name, item]) => findBad(item, [...at, name]));
  const bad = typeof value === "string" && value.startsWith("bad");
  return bad ? [{ severity: "error", summary: value, detail: "Not allowed.", at }] : [];
}
