import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { borrow, startLender } from "./lender.ts";
import { MissingProgram } from "./programs.ts";
import { tempFolder } from "./terraform.ts";

async function lender() {
  const events: string[] = [];
  let count = 0;
  const address = join(await tempFolder(), "lender.sock");
  const close = await startLender(address, {
    async counted() {
      const number = ++count;
      events.push(`start ${number}`);
      return { details: number, stop: async () => void events.push(`stop ${number}`) };
    },
    absent: () => Promise.reject(new MissingProgram("Install it.")),
  });
  return { events, close, take: (name: string, mayWait = true) => borrow(address, { name, mayWait }) };
}

test("starts a server once, on demand, and lends it to one borrower at a time", async () => {
  const { events, close, take } = await lender();
  expect(events).toEqual([]);
  const first = await take("counted");
  const second = take("counted").finally(() => events.push("lent again"));
  // A whole exchange with the lender, during which the second borrower could have been served.
  await expect(take("unknown")).rejects.toThrow("No server is called unknown");
  events.push("returned");
  await first.stop();
  expect((await second).details).toBe(1);
  await close();
  expect(events).toEqual(["start 1", "returned", "lent again", "stop 1"]);
});

test("gives a borrower that must not wait a spare server", async () => {
  const { events, close, take } = await lender();
  await take("counted");
  expect((await take("counted", false)).details).toBe(2);
  await close();
  expect(events).toEqual(["start 1", "start 2", "stop 1", "stop 2"]);
});

test("tells each borrower that a program is missing", async () => {
  const { close, take } = await lender();
  onTestFinished(close);
  await expect(take("absent")).rejects.toEqual(new MissingProgram("Install it."));
  await expect(take("absent")).rejects.toBeInstanceOf(MissingProgram);
});
