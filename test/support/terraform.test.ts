import { describe, expect, onTestFinished, test, vi } from "vitest";
import { TOOLS, workspace } from "./terraform.ts";

describe.each(TOOLS)("a workspace under %s", (tool) => {
  test("reports changes, state and diagnostics as data", async () => {
    const tf = await workspace({ tool });
    await tf.write('resource "terraform_data" "a" { input = "one" }');
    expect(await tf.plan()).toMatchObject({
      code: 2,
      changes: [{ address: "terraform_data.a", action: "create" }],
    });
    await tf.apply();
    expect((await tf.state()).resources).toMatchObject([{ type: "terraform_data", name: "a" }]);

    // A new module needs another init.
    await tf.writeFile("child/main.tf", 'resource "terraform_data" "a" { input = "one" }');
    await tf.write('module "child" { source = "./child" }');
    expect((await tf.run("state", "mv", "terraform_data.a", "module.child.terraform_data.a")).code).toBe(0);
    expect(await tf.plan()).toMatchObject({ code: 0, changes: [], diagnostics: [] });

    await tf.write('resource "terraform_data" "a" {\n  nonsense = 1\n}');
    expect((await tf.tryApply()).errors).toMatchObject([
      { summary: "Unsupported argument", range: { filename: "main.tf", start: { line: 2 } } },
    ]);
    await expect(tf.apply()).rejects.toThrow('An argument named "nonsense" is not expected here');
  });
});

test("a workspace passes on the variables that it is given, and none of the caller's", async () => {
  vi.stubEnv("MYSQL_PASSWORD", "the-callers");
  onTestFinished(() => void vi.unstubAllEnvs());
  const tf = await workspace({ env: { MYSQL_USERNAME: "given" } });
  await tf.write('resource "terraform_data" "a" {\n  provisioner "local-exec" { command = "env" }\n}');
  const { output } = await tf.apply();
  expect(output).toContain("MYSQL_USERNAME=given");
  expect(output).toContain("CHECKPOINT_DISABLE=1");
  expect(output).not.toContain("the-callers");
});
