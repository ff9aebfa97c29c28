import { describe, expect, test } from "vitest";
import { converge } from "../../support/stack.ts";
import { columns, grant, rig } from "./support.ts";

const named = (...column_names: string[]) =>
  grant(["SELECT"], { ...columns({ column_names }), authoritative: false });
const allButAge = (authoritative: boolean) =>
  grant(["SELECT"], { ...columns({ wildcard: true, excluded_column_names: ["age"] }), authoritative });

describe.concurrent("blocks that share a table's columns", () => {
  test("add up where they list them, and each is removed alone", async (context) => {
    const { tf, stored } = await rig(context);
    await converge(tf, { one: named("id", "first"), other: named("id", "last") });
    await converge(tf, { one: named("id", "first") });
    expect(stored()).toMatchObject([{ resource: { TableWithColumns: { ColumnNames: ["first", "id"] } } }]);
  });

  test.for([
    [false, "must be authoritative"],
    [true, "contradict"],
  ] as const)(
    "are refused where one excludes some, with authoritative = %s",
    async ([authoritative, message], context) => {
      const { tf, stored } = await rig(context);
      const { errors } = await tf.tryApply({ one: named("id"), other: allButAge(authoritative) });
      expect(errors[0]?.summary).toContain(message);
      expect(stored()).toEqual([]);
    },
  );

  test("never widen somebody else's exclusion, which could not be undone", async (context) => {
    const { tf, stored, byHand } = await rig(context);
    const ColumnWildcard = { ExcludedColumnNames: ["age", "last"] };
    byHand({ TableWithColumns: { DatabaseName: "analytics", Name: "customers", ColumnWildcard } }, [
      "SELECT",
    ]);
    const before = stored();
    expect((await tf.tryApply({ one: named("age") })).errors[0]?.summary).toContain("excludes these columns");
    await converge(tf, { one: named("id") });
    await converge(tf, {});
    expect(stored()).toEqual(before);
  });
});
