import { openAwsSession } from "../../connect/aws/session.ts";
import type { AwsSettings } from "../../connect/aws/settings.ts";
import { getOrCreate } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import type { Placed, Platform } from "../../engine/platform.ts";
import { Client } from "./client.ts";
import { complete } from "./complete.ts";
import { type Declaration, type Grant, tagKeysOf } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { guard } from "./guard.ts";
import type { LakeContext } from "./model.ts";
import { Reader } from "./read/index.ts";
import { identify } from "./read/operators.ts";
import { TagOwners } from "./read/tags.ts";
import { resolve } from "./resolve.ts";
import { sessionOn, type Unit } from "./session.ts";
import { steps, type Write } from "./steps.ts";
import { Writer } from "./write.ts";

export async function openLakeFormation(
  settings: AwsSettings,
  signal: AbortSignal,
): Promise<Platform<Declaration, LakeContext, Write>> {
  const aws = await openAwsSession(settings);
  const clients = new Map<string | undefined, Client>();
  const clientIn = (region: string | undefined): Client =>
    getOrCreate(clients, region, () => new Client(aws.configFor("lakeformation", region), signal));
  const units = new Map<string, Promise<Unit>>();

  function unitOf(name: string): Promise<Unit> {
    return getOrCreate(units, name, async () => {
      const [region = "", catalog] = name.split("/");
      const client = clientIn(region);
      const identities = await identify(client, settings, aws.configFor("sts", region));
      const lake = { client, region, account: identities.account, catalog };
      const tags = new TagOwners(lake);
      return {
        lake,
        tags,
        reader: new Reader(lake, identities, tags),
        writer: new Writer(lake, identities.caller),
      };
    });
  }

  async function place(declared: Declaration): Promise<Placed<Declaration>[]> {
    const region = declared.region ?? settings.region ?? (await clientIn(undefined).region());
    if (!/^[\w-]+$/.test(region)) {
      throw new Fault(`${JSON.stringify(region)} is no AWS region`, "Write it as us-east-1.", {
        at: ["region"],
      });
    }
    const { lake, tags } = await unitOf(region);
    const { account } = lake;
    if (declared.account !== null && declared.account !== account) {
      throw new Fault(
        `This grant belongs to the AWS account ${declared.account}`,
        `The credentials are for ${account}. Use that account's, or remove the grant from the state.`,
      );
    }
    const { target } = declared;
    const named = declared.catalog === account ? null : declared.catalog;
    const keys = tagKeysOf(target);
    const owner = target.catalog ?? named ?? (keys.length > 0 ? await tags.of(keys) : account);
    const owned =
      owner instanceof Fault
        ? { target: { ...target, catalog: account }, obstacle: owner }
        : { target: { ...target, catalog: owner } };
    return [{ unit: named ? `${region}/${named}` : region, declared: { ...declared, ...owned } }];
  }

  return {
    place,
    async read(name, focus) {
      const { reader } = await unitOf(name);
      return focus ? reader.read(focus) : reader.readAll();
    },
    // Which listing shows a grant depends on the grant, so the reader always needs the focus, and shares listings itself.
    focusedReads: Number.POSITIVE_INFINITY,
    resolve,
    complete,
    guard: (goal, { declared }) => guard(goal, declared),
    steps,
    // The service has no lock. The engine runs one session of a unit at a time.
    async exclusively(name, work) {
      const unit = await unitOf(name);
      const written = new Map<string, Grant[]>();
      return work(sessionOn(unit, written)).finally(() => unit.reader.outdate(written.keys()));
    },
    lag: { ms: 60_000, hiddenMs: 3000 },
    describe,
    name: nameOf,
    close: async () => aws.close(),
  };
}
