import { load } from "js-yaml";
import { expect, type TestContext, test } from "vitest";
import { type ApplyOptions, apply, plan } from "../../src/index.ts";
import { withConnections } from "../../src/policy/connection.ts";
import { holdings } from "../../src/policy/entries.ts";
import { loadPolicy } from "../../src/policy/file/load.ts";
import { bareTarget, policyText } from "../../src/policy/import.ts";
import { access, whoCan } from "../../src/policy/questions.ts";
import type { Options } from "../support/stack.ts";
import { connectionOf, type Data, type PolicyStage, policyFile } from "./policy-stage.ts";

/** One target, called `main`. Each command takes the target's lines, or all of its contents. */
export function door(platform: string, owns: Data, options: Options) {
  const env = options.env ?? {};
  const file = async (contents: readonly Data[] | Data): Promise<string> => {
    const connection = await connectionOf(platform, options);
    const rest = Array.isArray(contents) ? { grants: contents } : contents;
    return policyFile({ version: 1, targets: { main: { platform, connection, owns, ...rest } } });
  };
  const commands = {
    file,
    plan: async (contents: readonly Data[] | Data, more: ApplyOptions = {}) =>
      (await plan(await file(contents), { env, ...more })).targets[0],
    apply: async (contents: readonly Data[] | Data, more: ApplyOptions = {}) =>
      apply(await file(contents), { env, ...more }),
    /** Applies, and demands success and an empty plan afterwards. */
    async converge(contents: readonly Data[] | Data, more: ApplyOptions = {}) {
      expect(await commands.apply(contents, more)).toMatchObject({ remaining: [], outcome: "applied" });
      await commands.expectSettled(contents, more);
    },
    async expectSettled(contents: readonly Data[] | Data, more: ApplyOptions = {}) {
      const { changes, errors } = await commands.plan(contents, more);
      expect({ errors, drift: changes.filter(({ action }) => action !== "resend") }).toEqual({
        errors: [],
        drift: [],
      });
    },
    whoCan: async (object: string, privilege?: string) =>
      whoCan((await loadPolicy(await file([]))).targets, object, privilege, { env }),
    access: async (principal: string) =>
      access((await loadPolicy(await file([]))).targets, principal, { env }),
    /** The contents of the target that `import` prints. */
    async import(selection: PolicyStage["selection"] = {}): Promise<Data> {
      const { targets } = await loadPolicy(await file([]));
      const target = { ...(await bareTarget(platform, selection)), connection: targets[0].connection };
      const text = await withConnections({ env }, async (connect) => {
        const connected = await connect(target);
        return policyText(connected, await holdings(connected, connected.scope));
      });
      return (load(text) as { targets: Record<string, Data> }).targets[platform];
    },
  };
  return commands;
}

type Scenario = (given: PolicyStage, policy: ReturnType<typeof door>) => Promise<void>;

const SCENARIOS = {
  "converges: a second apply sends no write, and no lines leave nothing": async ({ stage, line }, policy) => {
    const lines = [line("first"), line("second")];
    await policy.converge(lines);
    expect(await stage.held()).toEqual(["first", "second"]);
    expect((await stage.watch(() => policy.converge(lines))).states).toEqual([]);
    await policy.converge([]);
    expect(await stage.held()).toEqual([]);
  },
  "converges: another spelling is no change": async ({ line, respelt }, policy) => {
    await policy.converge([line("first"), line("second")]);
    await policy.expectSettled([respelt("second"), respelt("first")]);
  },
  "converges: a hand edit inside owns is drift, and one outside is not": async ({ stage, line }, policy) => {
    const lines = [line("first"), line("second")];
    await policy.converge(lines);
    await stage.grantByHand("outside");
    await policy.expectSettled(lines);
    await stage.grantByHand("third");
    await stage.revokeByHand("first");
    const { changes } = await policy.plan(lines);
    expect(new Set(changes.map(({ action }) => action))).toEqual(new Set(["grant", "revoke"]));
    await policy.converge(lines);
    expect(await stage.held()).toEqual(["first", "second", "outside"]);
  },
  "no lock-out: an omission keeps the operator's last route, and says so": async (
    { stage, soleRoute },
    policy,
  ) => {
    const route = await stage.soleRoute();
    const contents = { owns: soleRoute.owns, grants: [] };
    expect(JSON.stringify((await policy.plan(contents)).warnings)).toContain("kept for the operator");
    await policy.converge(contents);
    expect(await route.operatorCanManage()).toBe(true);
  },
  "no lock-out: one that is spelt out is refused, unless allowed": async ({ stage, soleRoute }, policy) => {
    const route = await stage.soleRoute();
    const contents = { owns: soleRoute.owns, grants: [soleRoute.demoting] };
    const { outcome, remaining } = await policy.apply(contents);
    expect(outcome).toBe("refused");
    expect(remaining[0].errors[0].detail).toContain("--allow-lockout");
    expect(await route.operatorCanManage()).toBe(true);
    await policy.apply(contents, { allowLockout: true });
    expect(await route.operatorCanManage()).toBe(false);
  },
  "no lapse: grants go before revokes, and what stays is always held": async ({ stage, line }, policy) => {
    await policy.converge([line("first"), line("second")]);
    const { states } = await stage.watch(() => policy.converge([line("first"), line("third")]));
    expect(states.at(-1)).toEqual(["first", "third"]);
    for (const state of states)
      expect([
        ["first", "second", "third"],
        ["first", "third"],
      ]).toContainEqual(state);
  },
  "read back: a denied read is an error, and not an empty list": async ({ stage, line }, policy) => {
    await policy.converge([line("first")]);
    const restore = await stage.denyReads();
    expect((await policy.apply([line("second")])).outcome).toBe("refused");
    await restore();
    expect(await stage.held()).toEqual(["first"]);
  },
  "rerun: a write whose reply is lost is read again, and finishes": async ({
    stage,
    line,
    platform,
    owns,
  }) => {
    await door(platform, owns, await stage.loseNextReply()).converge([line("first")]);
    expect(await stage.held()).toEqual(["first"]);
  },
  "rerun: a refused grant fails alone, and holds back its revokes": async (
    { stage, line, refusedLine },
    policy,
  ) => {
    await policy.converge([line("second")]);
    const { outcome, remaining } = await policy.apply([await refusedLine(), line("first")]);
    expect(outcome).toBe("failed");
    expect(remaining[0].errors).toHaveLength(1);
    expect(remaining[0].changes.map(({ action }) => action).sort()).toEqual(["grant", "revoke"]);
    expect(await stage.held()).toEqual(["first", "second"]);
    await policy.converge([line("first")]);
    expect(await stage.held()).toEqual(["first"]);
  },
  "ownership: nothing is written if the steps change after approval": async ({ stage, line }, policy) => {
    const approve = () => stage.grantByHand("third").then(() => true);
    const { outcome, remaining } = await policy.apply([line("first")], { approve });
    expect([outcome, remaining[0].errors[0].summary]).toEqual([
      "failed",
      "The steps differ from the approved ones",
    ]);
    expect(await stage.held()).toEqual(["third"]);
  },
  "ownership: a line that has ended is revoked": async ({ stage, line }, policy) => {
    const lines = [line("first"), { ...line("second"), until: "2030-01-31" }];
    await policy.converge(lines, { now: new Date("2030-01-31T23:59:59Z") });
    expect(await stage.held()).toEqual(["first", "second"]);
    await policy.converge(lines, { now: new Date("2030-02-01T00:00:00Z") });
    expect(await stage.held()).toEqual(["first"]);
  },
  "ownership: an import plans empty, and owns what it lists": async ({ stage, selection }, policy) => {
    for (const grant of ["first", "third", "outside"] as const) await stage.grantByHand(grant);
    const imported = await policy.import(selection);
    await policy.expectSettled(imported);
    await policy.converge({ ...imported, grants: [] });
    expect(await stage.held()).toEqual(["outside"]);
  },
  "answers: who-can and access show a grant, and not once it is gone": async (
    { line, object, principal },
    policy,
  ) => {
    const found = async () =>
      [await policy.whoCan(object), await policy.access(principal)].map(({ rows, errors }) => {
        expect(errors).toEqual([]);
        return rows.some(
          (row) => row.principal === principal && row.object === object && row.ownedBy === "main",
        );
      });
    await policy.converge([line("first")]);
    expect(await found()).toEqual([true, true]);
    await policy.converge([]);
    expect(await found()).toEqual([false, false]);
  },
} satisfies Record<string, Scenario>;

export interface PolicyConformance {
  setUp(context: TestContext): Promise<PolicyStage>;
  /** What does not apply to the platform, with the reason. */
  readonly skips?: Partial<Record<keyof typeof SCENARIOS, string>>;
}

/** Registers the promises, as the policy door keeps them, in the enclosing `describe`. */
export function policyConformance({ setUp, skips = {} }: PolicyConformance): void {
  for (const [name, scenario] of Object.entries<Scenario>(SCENARIOS)) {
    const reason = skips[name as keyof typeof SCENARIOS];
    if (reason) test.skip(`${name} (${reason})`);
    else {
      test(name, async (context) => {
        const given = await setUp(context);
        await scenario(given, door(given.platform, given.owns, given.stage.options));
      });
    }
  }
}
