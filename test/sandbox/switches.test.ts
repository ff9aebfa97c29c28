import { expect, test } from "vitest";
import { choice, eachAlone, flag, parseSetting, Switches } from "../../src/sandbox/switches.ts";

const table = { lag: choice("Reads that lag.", [0, 1, 5], 1), strict: flag("Refuses more.") };

test("each value but the default is listed alone", () => {
  expect(eachAlone(table)).toEqual([{ lag: 0 }, { lag: 5 }, { strict: true }]);
});

test("switches move at the start and later, and go back", () => {
  const switches = new Switches(table, { lag: 0 });
  switches.set({ strict: true });
  expect([switches.get("lag"), switches.get("strict")]).toEqual([0, true]);
  switches.reset();
  expect([switches.get("lag"), switches.get("strict")]).toEqual([1, false]);
});

test("text gives a value of the right type, or an error that lists the choices", () => {
  expect([parseSetting(table, "lag", "5"), parseSetting(table, "strict", "True")]).toEqual([5, true]);
  expect(() => parseSetting(table, "lag", "2")).toThrow("Use one of: 0, 1, 5.");
  expect(() => parseSetting(table, "constructor", "2")).toThrow("Use one of: lag, strict.");
});
