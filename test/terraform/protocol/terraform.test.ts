import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { bundle } from "../../../scripts/build.ts";
import { install } from "../../../src/terraform/install/index.ts";
import { orSkip } from "../../support/skip.ts";
import { type Diagnostic, TOOLS, tempFolder, Workspace } from "../../support/terraform.ts";

const REQUIRE_TOY = `
terraform {
  required_providers {
    toy = { source = "localhost/grantwise/grantwise" }
  }
}`;

let mirror: string;

beforeAll(async () => {
  const built = await tempFolder();
  mirror = await tempFolder();
  await bundle(join(import.meta.dirname, "toy-main.ts"), built);
  await install(built, mirror);
});

const pointedAt = (diagnostics: readonly Diagnostic[]) =>
  Object.fromEntries(diagnostics.map(({ summary, snippet }) => [summary, snippet?.code.trim()]));

describe.each(TOOLS)("under %s", (tool) => {
  async function configured(hcl: string) {
    const tf = await orSkip(Workspace.create(await tempFolder(), { tool, mirrors: [mirror] }));
    await tf.write(hcl + REQUIRE_TOY);
    const read = (name: string) => readFile(join(tf.dir, name), "utf8");
    const things = async () =>
      (await tf.state()).resources.filter(({ type }) => type === "toy_thing").flatMap((r) => r.instances);
    return { tf, read, things };
  }

  test("every kind of value, known or not, passes through a resource's whole life", async () => {
    const hcl = (name: string) => `
      provider "toy" { region = "north" }
      resource "terraform_data" "later" { input = "late" }
      locals { later = terraform_data.later.output }
      resource "toy_thing" "a" {
        name     = "${name}"
        mood     = "quite-\${local.later}"
        password = "secret"
        token_wo = "fleeting"
        size     = 0.1
        items    = ["é😀", "", null]
        members  = ["early", local.later]
        tags     = { team = local.later, constructor = "x" }
        rule { to = "early" }
        rule { to = local.later }
        dynamic "step" {
          for_each = split(",", local.later)
          content { run = step.value }
        }
        options { note = "one" }
      }`;
    const { tf, read, things } = await configured(hcl("a"));
    const shared = {
      mood: "quite-late",
      size: 0.1,
      items: ["é😀", "", null],
      members: ["early", "late"],
      tags: { team: "late", constructor: "x" },
      rule: [{ to: "early" }, { to: "late" }],
      step: [{ run: "late" }],
      options: { note: "one" },
    };

    await tf.apply();
    expect(JSON.parse(await read("a.thing"))).toMatchObject({
      config: { ...shared, enabled: null, password: "secret", token_wo: "fleeting" },
      private: '"planned"',
    });
    const digest = expect.stringMatching(/^[0-9a-f]{64}$/);
    expect(await things()).toMatchObject([
      { attributes: { ...shared, id: "north/a", enabled: true, password: digest, token_wo: null } },
    ]);
    expect(await tf.plan()).toMatchObject({ code: 0, diagnostics: [] });

    await tf.write(hcl("b") + REQUIRE_TOY);
    expect((await tf.plan()).changes).toEqual([{ address: "toy_thing.a", action: "replace" }]);
    expect((await tf.destroy()).warnings).toMatchObject([{ summary: "Destroying a" }]);
    await expect(read("a.thing")).rejects.toThrow("ENOENT");
  });

  test("a diagnostic points at its argument", async () => {
    const { tf } = await configured(`
      resource "toy_thing" "a" {
        name = "bad-name"
        members = ["fine", "bad-member"]
        step { run = "fine" }
        step {
          run = "bad-step"
        }
        options {
          note = "bad-note"
        }
      }
      resource "toy_thing" "b" {
        name = "b"
        size = 9007199254740993
      }`);
    expect(pointedAt((await tf.plan()).errors)).toEqual({
      "bad-name": 'name = "bad-name"',
      "bad-member": 'members = ["fine", "bad-member"]',
      "bad-step": 'run = "bad-step"',
      "bad-note": 'note = "bad-note"',
      "Number has too many digits": "size = 9007199254740993",
    });
  });

  test("a failed apply keeps what exists and adds nothing", async () => {
    const hcl = (mood: string) => `
      resource "toy_thing" "old" {
        name = "old"
        mood = "${mood}"
      }
      resource "toy_thing" "new" {
        name = "new"
        mood = "refusing"
      }`;
    const { tf, things } = await configured(hcl("calm"));
    expect(pointedAt((await tf.tryApply()).errors)).toEqual({ Refused: 'mood = "refusing"' });
    await tf.write(hcl("buggy") + REQUIRE_TOY);
    expect((await tf.tryApply()).output).toContain("This is a bug in Grantwise");
    expect(await things()).toMatchObject([{ attributes: { name: "old", mood: "calm" } }]);
  });

  // OpenTofu keeps a plugin's last words for its log.
  test.runIf(tool === "terraform")("a crash is shown with its cause", async () => {
    const { tf } = await configured(`
      resource "toy_thing" "a" {
        name = "a"
        mood = "crashing"
      }`);
    expect((await tf.run("apply", "-auto-approve")).output).toMatch(
      /a bug in Grantwise.*RangeError: unhandled/s,
    );
  });

  test("a thing is imported, upgraded from an older state, and missed when it is gone", async () => {
    const { tf, things } = await configured(`resource "toy_thing" "a" { name = "a" }`);
    expect((await tf.run("import", "toy_thing.a", "a")).output).toContain("Cannot import non-existent");
    await tf.writeFile("a.thing", "");
    await tf.import("toy_thing.a", "a");
    expect(await things()).toMatchObject([{ schema_version: 2, attributes: { id: "a", rule: [] } }]);

    const state = await tf.state();
    const instances = [{ schema_version: 1, attributes: { id: "a", title: "a", enabled: true, dropped: 1 } }];
    await tf.setState({ ...state, resources: [{ ...state.resources[0], instances }] });
    expect((await tf.plan()).code).toBe(0);
    await rm(join(tf.dir, "a.thing"));
    expect((await tf.plan()).changes).toEqual([{ address: "toy_thing.a", action: "create" }]);
  });

  test("Ctrl-C ends a wait, records the write that was under way, and leaves no process", async () => {
    const { tf, read, things } = await configured(`
      resource "toy_thing" "a" {
        name = "a"
        mood = "waiting"
      }`);
    const { child, finished } = await tf.start("apply", "-auto-approve");
    await vi.waitFor(async () => expect(await read("toy.log")).toContain("waiting"), { timeout: 60_000 });
    process.kill(-Number(child.pid), "SIGINT");
    expect((await finished).output).toContain("Interrupt received");
    expect(await things()).toMatchObject([{ attributes: { name: "a" } }]);
    expect(await read("toy.log")).toMatch(/waiting (\d+)\nfinished\nclosed \1\n$/);
    expect(() => process.kill(-Number(child.pid), 0)).toThrow("ESRCH");
  });
});
