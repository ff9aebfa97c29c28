import { expect, test } from "vitest";
import { readSettings } from "../../src/schema/settings.ts";

const schema = {
  host: { type: "string", env: ["HOST", "OLD_HOST"], default: "localhost", description: "" },
  port: { type: "number", env: ["PORT"], description: "" },
  verify: { type: "bool", env: ["VERIFY"], description: "" },
  mode: { type: "string", env: ["MODE"], oneOf: ["fast", "safe"], description: "" },
  tls: {
    nesting: "list",
    description: "",
    members: { ca: { type: "string", env: ["CA"], description: "" } },
  },
} as const;

test("a value comes from the configuration, else the first variable that is set, else its default", () => {
  const hostOf = (given: Record<string, string>, env: Record<string, string>) =>
    readSettings(schema, given, env).host;
  expect(hostOf({ host: "given" }, { HOST: "env" })).toBe("given");
  expect(hostOf({ host: "" }, { HOST: "env" })).toBe("");
  expect(hostOf({}, { HOST: "", OLD_HOST: "old" })).toBe("old");
  expect(hostOf({}, {})).toBe("localhost");
});

test("variables take their argument's type, and fill only the blocks that are given", () => {
  const env = { PORT: " 5 ", VERIFY: "False", CA: "pem" };
  expect(readSettings(schema, {}, env)).toMatchObject({ port: 5, verify: false, tls: [] });
  expect(readSettings(schema, { tls: [{}] }, env).tls).toEqual([{ ca: "pem" }]);
});

test.each([
  [{ PORT: "five" }, "PORT is not a number"],
  [{ VERIFY: "maybe" }, "VERIFY is not true or false"],
  [{ MODE: "slow" }, 'mode cannot be "slow": Use one of: fast, safe.'],
])("%o is refused", (env, message) => {
  expect(() => readSettings(schema, {}, env)).toThrow(message);
});
