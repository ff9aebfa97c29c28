import { readFileSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withProfile } from "../../src/connect/databricks/profile.ts";
import { databricksSettings } from "../../src/connect/databricks/settings.ts";
import { readCertificates, readClientIdentity } from "../../src/connect/pem.ts";
import { Fault } from "../../src/engine/fault.ts";
import { PolicyError, validate } from "../../src/index.ts";
import { readPlan } from "../../src/policy/saved-plan.ts";
import { typed } from "../../src/schema/complete.ts";
import { selfSignedCertificate } from "../../src/support/certificate.ts";
import { tempFolder } from "../support/terraform.ts";
import { mutated } from "./fuzz.ts";

const EXAMPLES = join(import.meta.dirname, "../../examples/policy");

/** Writes each damaged form of a text to a file, and counts what became of it. */
async function outcomes(file: string, sample: string, numRuns: number, read: () => Promise<unknown>) {
  const counts = { read: 0, refused: 0 };
  const property = fc.asyncProperty(mutated([sample], 1), async (text) => {
    writeFileSync(file, text);
    try {
      await read();
      counts.read += 1;
    } catch (error) {
      if (!(error instanceof Fault || error instanceof PolicyError)) throw error;
      counts.refused += 1;
    }
  });
  await fc.assert(property, { seed: 9, numRuns });
  return counts;
}

const BOTH = { read: expect.toSatisfy((n) => n > 0), refused: expect.toSatisfy((n) => n > 0) };

test.each(["grantwise", "teams/billing", "adls", "databricks", "lakeformation", "unity-catalog"])(
  "a damaged %s.yaml is read, or refused in words",
  async (name) => {
    const folder = await tempFolder();
    await cp(EXAMPLES, folder, { recursive: true });
    const file = join(folder, `${name}.yaml`);
    const root = name.includes("/") ? join(folder, "grantwise.yaml") : file;
    const sample = readFileSync(file, "utf8").replace(/ *#.*/g, "");
    expect(await outcomes(file, sample, 60, () => validate(root))).toEqual(BOTH);
  },
);

test("so is a damaged saved plan", async () => {
  const file = join(await tempFolder(), "plan.json");
  const targets = [{ name: "a", server: "db:3306", steps: ["GRANT SELECT ON `shop`.* TO `app`@`%`"] }];
  const sample = JSON.stringify({ version: 1, policy: "grantwise.yaml", allowLockout: false, targets });
  expect(await outcomes(file, sample, 200, () => readPlan(file))).toEqual(BOTH);
});

test("and a damaged Databricks profile", async () => {
  const config_file = join(await tempFolder(), "cfg");
  const sample =
    "[__settings__]\ndefault_profile = a.b\n[a.b]\nhost = 'x'\nrate_limit=5 ; slow\nscopes = a,b\n";
  const settings = typed(databricksSettings, { config_file });
  expect(await outcomes(config_file, sample, 200, () => withProfile(settings))).toEqual(BOTH);
});

test("a damaged bundle never loses a certificate in silence, and a damaged key is refused in words", async () => {
  const [own, other] = [selfSignedCertificate(["a"]), selfSignedCertificate(["b"])];
  const file = { value: join(await tempFolder(), "pem"), at: [] };
  const both = async () => expect((await readCertificates(file)).match(/BEGIN CERTIFICATE/g)).toHaveLength(2);
  expect(await outcomes(file.value, own.cert + other.cert, 200, both)).toEqual(BOTH);
  const identity = () => readClientIdentity({ value: own.cert, at: [] }, file);
  expect((await outcomes(file.value, own.key, 100, identity)).refused).toBeGreaterThan(0);
});
